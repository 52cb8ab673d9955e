# Hiding, and wiping traces.
title: Deletes system logs
id: fc99fce4-e555-53a0-baf4-e19e9205b0fb
name: logs_deleted
description: A log that the system keeps was removed.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1070.002]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    - TargetFilename: [/var/log/*, /run/log/journal/*, /run/utmp, /var/run/utmp]
      Existed: true
    - TargetFilename: [/var/log/syslog, /var/log/auth.log, /var/log/secure, /var/log/messages, /var/log/audit/*]
  filter_rotation:
    Program|endswith: [/logrotate, /savelog, /gzip, /xz, /dpkg]
    Origin: image
  condition: selection and not filter_rotation
---
title: Empties system logs
id: 37859b55-0dac-5dd5-8298-b5d0b4358c3f
name: logs_emptied
description: A log that the system keeps was truncated.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1070.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/log/*, /run/log/journal/*, /run/utmp, /var/run/utmp]
    Operation: truncate
    Existed: true
  filter_rotation:
    Program|endswith: [/logrotate, /apt, /apt-get]
    Origin: image
  condition: selection and not filter_rotation
---
title: Edits the login records
id: 16bf008b-4526-5c59-974f-526f56cb4ee8
name: login_records_edited
description: A program that has no part in logging in wrote to wtmp, utmp or lastlog.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1070.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/log/wtmp, /var/log/btmp, /var/log/lastlog, /run/utmp]
    Operation: [write, rename]
  filter_accounts:
    Program|endswith: [/sudo, /su, /login, /sshd, /cron, /atd, /passwd, /chpasswd, /useradd, /usermod, /userdel,
      /groupadd, /groupmod, /groupdel, /gpasswd, /chage, /chfn, /chsh, /unix_chkpwd, /pwck, /grpck, /runuser,
      /crontab, /systemd, /systemd-sysusers, /newgrp]
    Origin: image
  condition: selection and not filter_accounts
---
title: Clears the journal or the kernel log
id: 65ab800b-14a8-53f2-b9e9-c83b332b21a1
name: journal_cleared
description: It asked for old messages to be thrown away.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1070.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /journalctl
      CommandLine|contains: '--vacuum'
    - Image|endswith: /dmesg
      CommandLine|re: ' (-[cC]\b|--clear|--read-clear)'
  condition: selection
---
title: Deletes the command history
id: a4157a80-41a1-5316-840a-ae5dbc658f2d
name: history_deleted
description: A history file was removed.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1070.003]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename|re: '^/(root|home/[^/]+)/\.\w+_history$'
  condition: selection
---
title: Empties or disables the command history
id: aad91787-8da4-569f-a04c-784e1e3fc1b9
name: history_emptied
description: A history file was truncated, or made a link.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1070.003]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|re: '^/(root|home/[^/]+)/\.\w+_history$'
    Operation: [truncate, link]
  condition: selection
---
title: Starts as a submitted or dropped file
name: sample_started
logsource:
  category: process_creation
detection:
  selection:
    Origin: [sample, dropped, downloaded]
  condition: selection
---
title: Deletes a file
name: file_deleted
logsource:
  category: file_delete
detection:
  selection:
    Succeeded: true
  condition: selection
---
title: Deletes its own file
id: db706c91-59fa-5511-9995-31a8df9c8ea4
name: deletes_itself
description: A running program removed the file that it was started from.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1070.004]
logsource:
  category: file_delete
detection:
  selection:
    TargetFilename|fieldref: Program
  condition: selection
---
title: Deletes a program after starting it
id: 2f1c27b1-4ca3-56d4-95a0-10d46e9149a3
name: program_deleted_after_use
description: Droppers do this to leave less behind. So do builds.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1070.004]
correlation:
  type: temporal_ordered
  rules: [sample_started, file_deleted]
  aliases:
    file:
      sample_started: Program
      file_deleted: TargetFilename
  group-by: [file]
  timespan: 1d
---
title: Forges a file's times
id: 14a8b69e-0f44-595a-b22e-68df7413020c
name: timestamps_forged
description: touch gave a file outside the temporary folders the times of another, or a chosen date.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1070.006]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: times
    Image|endswith: /touch
    CommandLine|re: ' (-\w*[rtd]|--reference|--date)\b'
    TargetFilename|startswith: [/etc/, /usr/, /root/, /home/, /var/spool/, /var/www/, /boot/, /var/log/]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Writes a program under a hidden name
id: edcf47df-2a4e-5e11-9733-2d7bc456bb49
name: hidden_program_written
description: A program lies behind a leading dot, in a temporary or system folder.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1564.001]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|re: '^/(tmp|var|dev|usr|etc|run|opt)/(.*/)?\.(?!git/|libs/|venv/|local/|cache/|cargo/)[^/]'
    FileType|contains: [ELF, script]
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  filter_backup:
    Program|endswith: [/tar, /rsync]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Runs a program that it wrote to a hidden path
id: a3ba3482-3558-5f56-bfbc-8a19f02718db
name: hidden_program_run
description: It started a file that it wrote, whose name or folder begins with a dot.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1564.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Origin: [dropped, downloaded]
    Program|re: '/\.(?!\./|git/|libs/|venv/|local/|cargo/)[^/]'
  condition: selection
---
title: Creates a file or folder named with only dots or spaces
id: f1d86bdb-348f-5e3b-9f79-b2b9b2be9a3a
name: deceptive_name
description: Such a name is overlooked in a listing.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1564.001, attack.t1036.006]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: mkdir
    TargetFilename|re: '/(\.{3,}|\.* +)$'
  condition: selection
---
title: Makes a file immutable
id: 84c2ddbd-2054-5003-8f41-581c4f7227cd
name: immutable_file
description: Not even root can then change or delete it without undoing this.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1222.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /chattr
    CommandLine|re: ' \+\w*[ia]'
  condition: selection
---
title: Removes a file's immutable or append-only flag
id: 8eda38a2-5fbe-5da3-8557-cb5607657df6
name: immutable_removed
description: Miners do this to their rivals' files, and to those that they mean to replace.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1222.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /chattr
    CommandLine|re: ' -\w*[ia]'
  condition: selection
---
title: Makes a file writable and executable by anyone
id: beb3d8a6-1253-56af-98f5-76a43f0b4eda
name: world_writable
description: Droppers are fond of mode 777.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1222.002]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: chmod
    Mode: '0777'
  condition: selection
---
title: Runs under the name of a system process
id: 3ce04a0e-bdab-5f5c-aea8-684b3b4e7f77
name: system_name_taken
description: A program of its own has the file name or first argument of a daemon or a kernel thread.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1036.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Origin: [dropped, downloaded]
      Program|re: '/[.\[]?(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_|watchdog|sshd$|crond?$|systemd|dbus-daemon|rsyslogd|udevd|init$|httpd$|nginx$|apache2$)'
      Program|startswith: [/tmp/, /var/tmp/, /dev/shm/, /run/shm/, /dev/mqueue/, /root/, /home/]
    - CommandLine|re: '^\[(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_|watchdog)'
  condition: selection
---
title: Renames its process to look like a system process
id: 0891d56b-2c67-50f6-bf3a-8fed1d6c778d
name: process_renamed
description: It took the name of a daemon or a kernel thread while it ran.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1036.004]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: name
    Detail|re: '^[\[(]?(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_|watchdog|sshd$|crond?$|systemd|dbus-daemon|rsyslogd|udevd|init$|httpd$|nginx$|apache2$)'
    Origin: [sample, dropped, downloaded]
  condition: selection
---
title: Copies a shell or a download tool under another name
id: d8ca5bea-069f-5bae-ba68-8dcd824e796f
name: system_tool_copied
description: Rules that go by the name of a program then miss it.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1036.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/cp, /mv, /install]
    CommandLine|re: ' (/usr)?/bin/(sh|bash|dash|curl|wget|nc|python3?|perl) +(?!\S*/bin/?$)\S+$'
  condition: selection
---
title: Disguises a program as a document or a picture
id: 208f699e-b46f-5d98-b34c-5b7e57abe283
name: disguised_program
description: An ELF file was written under a name that promises something else.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1036.008]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    FileType|startswith: ELF
    TargetFilename|endswith: ['.jpg', '.jpeg', '.png', '.gif', '.pdf', '.txt', '.log', '.doc', '.css', '.ico']
  filter_download:
    Downloaded: true
  condition: selection and not filter_download
---
title: Copies itself elsewhere
id: f466498b-2b19-587f-8ebc-c7031fff0b7b
name: copies_itself
description: The sample wrote its own bytes outside the folder that it started in.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1036.005]
logsource:
  category: file_content
detection:
  selection:
    IsSample: true
  filter_backup:
    Program|endswith: [/tar, /rsync]
    Origin: image
  filter_beside:
    TargetFilename|re: '^/tmp/[^.]'
  filter_installer:
    Image|endswith: '\msiexec.exe'
    Origin: [image, sample]
  condition: selection and not 1 of filter_*
---
title: Hides a process by mounting over its /proc entry
id: 8fce6286-a401-58c6-baf5-91ce34d402fa
name: process_hidden
description: With a mount over its folder in /proc, ps no longer lists it.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1564.013]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: mount
    Detail|re: ' on /proc/\d+'
  condition: selection
---
title: Preloads a library into every program
id: 6b9732a6-2f1d-59b2-a517-801a3ecd2a73
name: library_preloaded
description: Userland rootkits hide files and processes this way.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1574.006, attack.t1014]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: /etc/ld.so.preload
  condition: selection
---
title: Sets LD_PRELOAD for later logins or services
id: 46bdfc57-f8ef-506b-a3c3-5da2d84e4dc6
name: preload_variable
description: A start-up file makes programs load a library first.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1574.006]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/environment, /etc/profile*, /etc/bash.bashrc, '*/.bashrc', '*/.profile',
      /etc/systemd/*]
    Added|contains: 'LD_PRELOAD='
  condition: selection
---
title: Changes the library search path
id: 948537e8-29fe-568d-bfc9-886a115f2eda
name: library_path_changed
description: A folder in the loader's path can shadow the system's libraries.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1574.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: /etc/ld.so.conf
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  condition: selection and not filter_package
---
title: Loads a kernel module from a file
id: 51f97a50-7db4-55b7-8aba-7612f1bff4a3
name: kernel_module_loaded
description: A module can hide anything, also from this sandbox.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.persistence, attack.t1014, attack.t1547.006]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: module
  filter_installed:
    Program: /usr/bin/kmod
    CommandLine|re: '^\S*modprobe [^/]*$'
  condition: selection and not filter_installed
---
title: Loads a BPF program that can watch or alter the kernel
id: 4d25b768-f7e9-50ae-b569-4aae703df245
name: bpf_tracing
description: Rootkits use kprobes, tracepoints and XDP in the place of a module.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1014]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: bpf
    Detail|re: 'type (2|3|5|6|17|26|29)$'
  condition: selection
---
title: Decodes base64 or hex text
id: d66e0fb1-c972-554b-85fa-50e63d7d7ea5
name: payload_decoded
description: Scripts carry payloads this way, and ordinary data too.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1140]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/base64, /base32, /openssl]
      CommandLine|re: ' (-d|--decode)\b'
    - Image|endswith: /xxd
      CommandLine|contains: ' -r'
  condition: selection
---
title: Starts a decoder
name: decoder_started
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/base64, /base32, /xxd]
    CommandLine|re: ' (-d|--decode|-r)\b'
  condition: selection
---
title: Decodes text and pipes it into a shell
id: 47811434-2d61-51cb-b895-41fbe981a34b
name: decoded_code_run
description: The commands are hidden from anyone who reads the script.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1027.010, attack.t1140]
correlation:
  type: temporal
  rules: [decoder_started, piped_interpreter]
  group-by: [ParentProcessGuid]
  timespan: 5s
---
title: Runs encoded code from a command line
id: 30295769-9bf7-53f1-84da-1687bcd619c4
name: encoded_one_liner
description: An interpreter was given text to decode and run.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1027.010]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/python*, /perl, /php]
    CommandLine|re: '(exec|eval)\b.{0,80}(b64decode|decode_base64|base64_decode|decompress|fromhex)'
  condition: selection
