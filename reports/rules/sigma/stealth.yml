# Hiding, and wiping traces.
title: Deletes the command history
id: a4157a80-41a1-5316-840a-ae5dbc658f2d
name: history_deleted
description: A history file was removed.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.003]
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
tags: [attack.stealth, attack.t1070.003]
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
tags: [attack.stealth, attack.t1070.004]
logsource:
  category: file_delete
detection:
  selection:
    - TargetFilename|fieldref: Program
    - TargetFilename|fieldref: ParentProgram
  condition: selection
---
title: Deletes a program after starting it
id: 2f1c27b1-4ca3-56d4-95a0-10d46e9149a3
name: program_deleted_after_use
description: Droppers do this to leave less behind. So do builds.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.004]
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
tags: [attack.stealth, attack.t1070.006]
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
tags: [attack.stealth, attack.t1564.001]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|contains: /.
    TargetFilename|re: '/\.(?!git/|libs/|venv/|local/|cargo/|build-id/|bash|profile|zsh|x[is])[^/.]'
    FileType|contains: [ELF, script]
  filter_package:
    Tool: package
  filter_backup:
    Tool: backup
    Program|endswith: [/tar, /rsync]
  filter_home:
    TargetFilename|re: '^/(root|home/[^/]+)/\.(?!(cache|ssh)/)[^/]+/([^/.][^/]*/)*[^/.][^/]*$'
  filter_skeleton:
    Tool: accounts
  condition: selection and not 1 of filter_*
---
title: Runs a program that it wrote to a hidden path
id: a3ba3482-3558-5f56-bfbc-8a19f02718db
name: hidden_program_run
description: It started a file that it wrote, whose name or folder begins with a dot.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Origin: [dropped, downloaded]
    Program|re: '/\.(?!\./|git/|libs/|venv/|local/|cargo/)[^/]'
  filter_home:
    Program|re: '^/(root|home/[^/]+)/\.(?!(cache|ssh)/)[^/]+/([^/.][^/]*/)*[^/.][^/]*$'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Creates a file or folder named with only dots or spaces
id: f1d86bdb-348f-5e3b-9f79-b2b9b2be9a3a
name: deceptive_name
description: Such a name is overlooked in a listing.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.001, attack.t1036.006]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: mkdir
    TargetFilename|re: '/(\.{3,}|\.* +)$'
  condition: selection
---
title: Runs under the name of a system process
id: 3ce04a0e-bdab-5f5c-aea8-684b3b4e7f77
name: system_name_taken
description: A program of its own has the file name or first argument of a daemon or a kernel thread.
author: Detonator
level: high
tags: [attack.stealth, attack.t1036.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Origin: [dropped, downloaded]
      Program|re: '/[.\[]?(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_|watchdog|sshd$|crond?$|systemd|dbus-daemon|rsyslogd|udevd)'
    - CommandLine|re: '^\[(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_|watchdog)'
  filter_installed:
    Program|re: '^/(usr|etc|opt/.+/s?bin|var/lib/dpkg)/'
    CommandLine|re: '^[^[]'
  condition: selection and not filter_installed
---
title: Renames its process to look like a system process
id: 0891d56b-2c67-50f6-bf3a-8fed1d6c778d
name: process_renamed
description: It took the name of a daemon or a kernel thread while it ran.
author: Detonator
level: high
tags: [attack.stealth, attack.t1036.004, attack.t1036.011]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: name
    Detail|re: '^[\[(]?(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_|watchdog|sshd$|crond?$|systemd|dbus-daemon|rsyslogd|udevd|init$|httpd$|nginx$|apache2$)'
    Origin: [sample, dropped, downloaded]
  filter_systemd:
    Program: [/usr/lib/systemd/systemd, /usr/lib/systemd/systemd-executor]
  condition: selection and not filter_systemd
---
title: Copies a shell or a download tool under another name
id: d8ca5bea-069f-5bae-ba68-8dcd824e796f
name: system_tool_copied
description: Rules that go by the name of a program then miss it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.003]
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
tags: [attack.stealth, attack.t1036.008]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    FileType|startswith: ELF
    TargetFilename|endswith: [.jpg, .jpeg, .png, .gif, .pdf, .txt, .log, .doc, .css, .ico]
  condition: selection
---
title: Copies itself elsewhere
id: f466498b-2b19-587f-8ebc-c7031fff0b7b
name: copies_itself
description: The sample wrote its own bytes outside the folder that it started in.
author: Detonator
level: low
tags: [attack.stealth, attack.t1036.005, attack.t1070.010]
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
tags: [attack.stealth, attack.t1564.013]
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
tags: [attack.stealth, attack.execution, attack.t1574.006, attack.t1014]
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
level: medium
tags: [attack.stealth, attack.t1574.006]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/environment, /etc/profile*, /etc/bash.bashrc, '*/.bashrc', '*/.profile', /etc/systemd/*]
    Added|contains: LD_PRELOAD=
  condition: selection
---
title: Changes the library search path
id: 948537e8-29fe-568d-bfc9-886a115f2eda
name: library_path_changed
description: A folder in the loader's path can shadow the system's libraries.
author: Detonator
level: low
tags: [attack.stealth, attack.t1574.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: /etc/ld.so.conf
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Loads a kernel module from a file
id: 51f97a50-7db4-55b7-8aba-7612f1bff4a3
name: kernel_module_loaded
description: A module can hide anything, also from this sandbox.
author: Detonator
level: medium
tags: [attack.stealth, attack.persistence, attack.t1014, attack.t1547.006]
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
level: medium
tags: [attack.stealth, attack.t1014]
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
tags: [attack.stealth, attack.t1140]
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
tags: [attack.stealth, attack.t1027.010, attack.t1140]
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
tags: [attack.stealth, attack.t1027.010]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/python*, /perl, /php]
    CommandLine|re: '(exec|eval)\b.{0,80}(b64decode|decode_base64|base64_decode|decompress|fromhex)'
  condition: selection
---
title: Clears the shell's history
id: 536cd53a-7f9d-594b-b438-71eb82ab5862
name: history_cleared
description: The built-in command was told to forget what was typed.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.003]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^history -\w*[cd]'
  condition: selection
---
title: Decodes code and runs it
id: f2680bed-849f-58b8-8593-82629396bb48
name: decoded_layer_run
description: An interpreter ran a text that an earlier layer holds only in encoded form.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.010, attack.t1140]
logsource:
  product: linux
  category: script
detection:
  selection:
    Encoding|exists: true
  condition: selection
---
title: Spells its commands so that they cannot be read
id: dddbaaea-6e7c-505e-a947-8cbbfbb08a4a
name: command_disguised
description: The code uses $IFS for spaces, escapes for letters, or reversed text.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.010]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(?m)^[^#\n]*(\w\$\{IFS\}\S|(eval|sh -c|exec)\W{1,4}(\$\((printf|echo -e) .)?(\\x[0-9a-f]{2}|\\[0-7]{3}){6}|\|\s*rev\s*(\|\s*(ba)?sh\b|\)"?\s*$)|exec\s*\([^\n]*\[::-1\])'
  condition: selection
---
title: Holds code that decodes Base64 or hex
id: 013295fd-14de-583c-ad6b-1f6c324aa1a2
name: decoded_in_code
description: An interpreter was given a call that decodes.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1140]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: 'b64decode|decode_base64|fromhex\(|unhexlify|pack\s*\(?\s*["\'']H\*'
    Language: [python, perl]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Makes a hidden file
id: 31000265-d02a-53cb-9c4b-30970832114a
name: hidden_file_made
description: Its name starts with a dot.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1564.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|contains: /.
    TargetFilename|re: '/\.[^/.][^/]*$'
    Operation: [create, rename]
  filter_tools:
    Tool: [package, backup, accounts]
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_wget:
    TargetFilename|endswith: /.wget-hsts
  condition: selection and not 1 of filter_*
---
title: Makes a hidden folder
id: 35da4281-9349-5c8b-89ee-878c7e238e61
name: hidden_folder_made
description: Its name starts with a dot.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1564.001]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    TargetFilename|contains: /.
    TargetFilename|re: '/\.[^/.][^/]*$'
    Operation: mkdir
  filter_tools:
    Tool: [package, backup, accounts]
  condition: selection and not filter_tools
---
title: Runs a program that it wrote to a hidden folder of a home
id: 5016d6ab-509b-5ca2-8590-d7be39ef833c
name: program_in_dot_folder
description: Many honest tools install themselves so.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Origin: [dropped, downloaded]
    Program|contains: /.
    Program|re: '^/(root|home/[^/]+)/\.(?!(cache|ssh)/)[^/]+/([^/.][^/]*/)*[^/.][^/]*$'
  condition: selection
---
title: Deletes a file
id: 11fb5863-67f2-59af-8e14-ff72169a3823
name: file_removed
description: A general tool or the sample's own code deleted it.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1070.004]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    - Tool: general
    - Program|endswith: [/rm, /unlink, /shred, /find]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Sets a file's times
id: 23e0161b-75e5-5ef3-b3e0-c3d224e8821c
name: times_set
description: They no longer say when it was written.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.006]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    - Operation: times
      Image|endswith: /touch
      CommandLine|re: ' (-\w*[rtd]|--reference|--date)\b'
    - Operation: times
      Tool: general
  filter_copy:
    Origin: image
    Program|endswith: [/cp, /mv, /gzip, /xz, /bzip2, /zstd, /wget, /curl]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Erases the record of connections
id: 9af8ef7f-6466-5d35-8f6f-8d248e1e3f5e
name: connection_records_cleared
description: It emptied the known hosts, the ARP table or the table of tracked connections.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.007]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /ssh-keygen
      CommandLine|re: ' -R .*'
    - Image|endswith: /ip
      CommandLine|re: ' (n|neigh\w*) flush'
    - Image|endswith: /conntrack
      CommandLine|re: ' -[FD]'
    - Image|endswith: [/rm, /shred, /truncate]
      CommandLine|re: known_hosts
  condition: selection
---
title: Deletes a user's mail
id: 880e105f-0173-5666-876a-7a8271371b78
name: mail_deleted
description: Mail from cron or from a scanner may have told of it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.008]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename: [/var/mail/*, /var/spool/mail/*, '*/Maildir/*']
  filter_tools:
    Tool: [accounts, package]
  condition: selection and not filter_tools
---
title: Has some mail thrown away
id: 4e43fe68-d3e2-503e-8187-381e69ec9e4a
name: mail_hidden
description: A new rule discards messages, such as alerts.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.008]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: ['*/.procmailrc', '*.sieve', '*/.mailfilter']
    Added|re: '/dev/null|\bdiscard\b'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Removes a job or a service
id: 34090d84-de8d-5775-9775-1e5dbfedb47a
name: persistence_removed
description: That also removes the sign that it was there.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.009]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename: [/etc/cron.d/*, /var/spool/cron/crontabs/*, /etc/systemd/system/*.service,
      /etc/systemd/system/*.timer, /etc/init.d/*, /etc/rc.local]
    Succeeded: true
  filter_package:
    Tool: package
  filter_scratch:
    TargetFilename|contains: /tmp.
  condition: selection and not 1 of filter_*
---
title: Moves its own file
id: 4e2fd889-b4de-5c71-a3d6-23d3ab22c0ba
name: moves_itself
description: It is no longer where it arrived.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.010]
logsource:
  product: linux
  category: file_rename
detection:
  selection:
    - SourceFilename|fieldref: Ancestors
    - SourceFilename|fieldref: Program
  condition: selection
---
title: Makes a file whose name is shown backwards
id: 67e07c08-8da4-5884-be3f-b6c5479ebd4c
name: name_reversed
description: A right-to-left mark hides its real ending.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|contains: '‮'
  condition: selection
---
title: Makes a file whose name ends in a space
id: 02b2c539-ef35-50f0-87f7-79722c03321d
name: name_ends_in_space
description: It passes for the file without one.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|re: '\.\w{2,4} $'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Names a job or a service like one of the system's
id: 77ef96ae-09e7-5528-bdf6-994553d3c7f2
name: service_disguised
description: The name imitates systemd, D-Bus or the kernel, and no package installed it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/systemd/system/systemd-*, /etc/systemd/system/dbus-*, /etc/systemd/system/kworker*,
      /etc/systemd/system/kernel-*, /etc/cron.d/systemd-*, /etc/cron.d/dbus-*, /etc/cron.d/kworker*,
      /etc/cron.d/kernel-*]
    Operation: create
  filter_package:
    Tool: package
  filter_settings:
    TargetFilename|contains: .service.d/
  condition: selection and not 1 of filter_*
---
title: Starts a program under another name
id: 64debf3b-217b-5af0-a5be-c44917754b9a
name: arguments_forged
description: Its first argument, which lists of processes show, is not its own name.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.011]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Renamed: true
    CommandLine|re: '^(\[|\S*(sshd|cron|systemd|dbus|nginx|apache2|httpd|rsyslogd|kworker))'
  filter_services:
    Tool: [system, accounts]
  filter_systemd:
    Program: [/usr/lib/systemd/systemd, /usr/lib/systemd/systemd-executor]
  condition: selection and not 1 of filter_*
---
title: Passes for a browser
id: 8e3326a6-4c55-51c2-8bc2-e313e44f0917
name: browser_imitated
description: A tool or a script sent a browser's User-Agent.
author: Detonator
level: low
tags: [attack.stealth, attack.t1036.012]
logsource:
  product: linux
  category: proxy
detection:
  selection:
    c-useragent|startswith: Mozilla/
    Tool: general
  condition: selection
---
title: Detaches a process from its parent
id: ca6c1add-57aa-554a-b88d-f1ea082eee45
name: tree_broken
description: It then seems to belong to init.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1036.009]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/setsid, /daemonize]
    - Image|endswith: /start-stop-daemon
      CommandLine|re: ' (-b|--background)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Has a program outlast the login
id: 53c61b4c-d362-503b-8fcf-704b18acf886
name: hangup_ignored
description: nohup makes it ignore the end of the session.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1564.011]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /nohup
  condition: selection
---
title: Has the shell ignore interrupts, or let go of a job
id: e45fdc49-2baf-5e1b-9654-8e2a065c01c4
name: signals_ignored
description: It then outlasts the end of the session.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1564.011]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^(disown|trap  .*\b(SIG)?(HUP|INT|TERM|1|2|15)\b)'
  condition: selection
---
title: Runs a program with no window
id: 2f7aec27-ab5b-5939-b9bb-e8756ec53593
name: window_hidden
description: It was given a display or a terminal that nobody sees.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/xvfb-run, /Xvfb]
    - Image|endswith: /screen
      CommandLine|re: ' -d ?-?m'
    - Image|endswith: /tmux
      CommandLine|re: ' new\S* .*-d'
  condition: selection
---
title: Makes a file system inside a hidden file
id: 78c4c8f1-fcaa-5973-808f-924b7b349311
name: hidden_file_system
description: What is stored there does not show in a search.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/mkfs*, /mke2fs, /losetup, /cryptsetup, /mount]
    CommandLine|re: ' \S*/\.\w[^/\s]*( |$)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Starts a virtual machine
id: 781fcac3-7e42-5836-ada2-48d848a79a64
name: virtual_machine_started
description: What runs inside it is hidden from this machine's defences.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.006]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/qemu-system-*, /firecracker, /VBoxHeadless]
    - Image|endswith: [/VBoxManage, /virsh]
      CommandLine|re: ' start(vm)?\b'
  filter_asking:
    CommandLine|contains: ['--help', '--version']
  condition: selection and not filter_asking
---
title: Mounts one folder or file over another
id: be00d239-1b5f-5b88-a6f4-243d974d849c
name: bind_mounted
description: What was there can no longer be seen.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.013]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: mount
    Detail|endswith: '(bind)'
    Tool|neq: system
  condition: selection
---
title: Stores data in a file's extended attributes
id: cbcfa43f-3f3a-5fd4-8bd5-942cb1beeade
name: attribute_stored
description: Ordinary tools do not show them.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.014]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: xattr
    Attribute|startswith: [user., trusted.]
  filter_copy:
    Tool: [backup, package, downloader]
  condition: selection and not filter_copy
---
title: Has a tool set a file's extended attributes
id: 03312365-d9c9-5846-bc62-462cfc17bd71
name: attribute_tool
description: Ordinary tools do not show them.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.014]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /setfattr
    - Image|endswith: /attr
      CommandLine|re: ' -s'
  condition: selection
---
title: Stores a file in shared memory
id: 8e4313a4-51c1-5a3f-afde-768c7804ab07
name: kept_in_memory_folder
description: It never touches the disk.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.011]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/dev/shm/*, /run/shm/*, /dev/mqueue/*]
  filter_locks:
    TargetFilename|contains: /sem.
  condition: selection and not filter_locks
---
title: Pads a program
id: a487d679-d442-558b-9968-75d96b0edc1c
name: program_padded
description: A changed hash or a great size gets it past scanners.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    FileType|startswith: ELF
    Operation: [write, truncate]
    Program|endswith: [/dd, /truncate, /head, /fallocate]
    Origin: image
  condition: selection
---
title: Packs a program
id: 5b2e1b8d-64a6-55da-89af-2a87b42fc408
name: program_packed
description: A packer hides its contents from a scan.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/upx, /gzexe, /shc]
  filter_asking:
    CommandLine|contains: ['--help', '--version']
  condition: selection and not filter_asking
---
title: Has a tool hide data in a picture
id: 4719397d-18ee-5989-af18-8c6e13df0c81
name: hidden_in_picture
description: The picture looks unchanged.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.003, attack.t1001.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/steghide, /outguess, /stegosuite, /stegano-lsb, /zsteg]
  condition: selection
---
title: Strips a program of its symbols
id: 930473cf-c053-5345-9a9c-dbdb3c2aeedc
name: program_stripped
description: It is then harder to read.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1027.008]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/strip, /sstrip]
    - Image|endswith: /objcopy
      CommandLine|re: '--strip'
    - Image|endswith: [/gcc, /cc]
      CommandLine|re: ' -s\b'
  condition: selection
---
title: Takes a payload out of its own file
id: b1fbf87a-fd1c-566d-9196-9e6b63c715c5
name: payload_carried
description: A tool was told to read the rest of the script.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.009]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/tail, /sed, /awk, /mawk, /dd]
    CommandLine|fieldref|contains: ParentProgram
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Runs code that it carries compressed
id: 276b0ca3-1738-556a-a421-436ee52ec3cc
name: compressed_payload
description: An earlier layer holds the text only in compressed form.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.015]
logsource:
  product: linux
  category: script
detection:
  selection:
    Encoding|contains: [gzip, zlib, zip, xz, bzip2, zstd]
  condition: selection
---
title: Decrypts a file
id: 7c89361b-9740-5018-b306-cc97cea6f182
name: payload_decrypted
description: openssl or gpg was given a password to decrypt with.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.013, attack.t1140]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /openssl
      CommandLine|re: ' (enc|aes\S+) (?=.*-d\b)(?=.*-(k|K|pass) )'
    - Image|endswith: /gpg
      CommandLine|re: '--passphrase.*(-d|--decrypt)'
  condition: selection
---
title: Holds invisible characters
id: 25f4ac43-bc1c-56d6-b1d6-6ea5dbed736e
name: invisible_code
description: A long run of them can carry a payload that no editor shows.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.018]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(\xe2\x80[\x8b-\x8d]|\xef\xb8[\x80-\x8f]|\xf3\xa0[\x80-\x87][\x80-\xbf]){8}'
  condition: selection
---
title: Writes a web page that builds a download by itself
id: f17fd6a5-f89e-5b0b-8c12-ed8e675538c4
name: smuggling_page
description: The file then never crosses the network as one.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.006]
logsource:
  category: file_content
detection:
  selection:
    TargetFilename: ['*.html', '*.htm']
    Added|re: '(?s)\A(?=.*atob\()(?=.*(new Blob|msSaveOrOpenBlob|data:application))(?=.*(download|msSave))'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Writes an SVG picture with an encoded script in it
id: 58012c53-cc37-536c-a347-6b7b4b94c84c
name: smuggling_picture
description: It runs when a browser opens the picture.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.017]
logsource:
  category: file_content
detection:
  selection:
    TargetFilename: '*.svg'
    Added|re: '(?s)(<script|onload=).*(atob\(|base64,|fromCharCode)'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Has an Electron application run a command
id: 12a5826b-c780-59fa-99a7-e057e138cbf0
name: electron_abused
description: A trusted program then starts it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1218.015]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    CommandLine|contains: ['--gpu-launcher=', '--renderer-cmd-prefix=', '--utility-cmd-prefix=',
      ELECTRON_RUN_AS_NODE=1]
  condition: selection
---
title: Holds code that writes to a process's vDSO
id: 34849423-ba6c-57d6-8c37-5e822d5ad001
name: vdso_patched
description: Every call for the time then runs what was written.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1055.014]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(?s)\A(?=.*\[vdso\])(?=.*(/mem\b|POKE|process_vm_writev))'
  condition: selection
---
title: Has a scanner leave out a folder
id: d39b050c-1c60-571a-b207-efec07857200
name: excluded_from_scans
description: What is put there is never scanned.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.012]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/clamav/*, /etc/aide/*, /etc/rkhunter.conf*, /var/ossec/etc/*]
    Added|re: '(?m)^\s*(ExcludePath|!/|ALLOWHIDDEN|SCRIPTWHITELIST|<ignore)'
  filter_package:
    Tool: package
  filter_scripts:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Sends mail under a sender's name of its own choice
id: 8964254e-eafe-59a9-81c0-40a93ca157d6
name: sender_forged
description: A mail tool was told whom to claim it is from.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1684.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /swaks
      CommandLine|re: '--(h-)?[Ff]rom'
    - Image|endswith: [/sendmail, /sendemail]
      CommandLine|re: ' -f ?\S+@'
    - Image|endswith: /curl
      CommandLine|re: '--mail-from'
  condition: selection
