# Mining, ransom and destruction.
title: Uses a cryptocurrency mining protocol
id: 59490131-b4f1-56c1-b560-bd896161bc9b
name: mining_protocol
description: The first bytes are a login of the Stratum protocol.
author: Detonator
level: critical
tags: [attack.impact, attack.t1496]
logsource:
  category: network_connection
detection:
  selection:
    Sent|re: '"method"\s*:\s*"(mining\.(subscribe|authorize)|eth_submitLogin)"|"method"\s*:\s*"login".*"(pass|agent|login)"'
  condition: selection
---
title: Looks up a mining pool
id: 0b011de8-cb58-5c48-b463-65cf41d801f5
name: mining_pool_name
description: The name is that of a public pool.
author: Detonator
level: high
tags: [attack.impact, attack.t1496]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|re: 'minexmr|supportxmr|moneroocean|nanopool|c3pool|hashvault|2miners|f2pool|nicehash|herominers|(^|\.)xmr[.-]|xmrpool'
  condition: selection
---
title: Starts a program with the options of a miner
id: 19b74c93-f021-503b-b7c9-698efce4e3ab
name: miner_arguments
description: The command line names a pool or a mining algorithm.
author: Detonator
level: high
tags: [attack.impact, attack.t1496]
logsource:
  category: process_creation
detection:
  selection:
    CommandLine|re: 'stratum\d?\+(tcp|ssl|tls)://|--donate-level|--(algo|coin)[= ](rx/|randomx|cryptonight|monero)'
  filter_search:
    Program|endswith: [/grep, /egrep, /pkill, /pgrep]
    Origin: image
  condition: selection and not filter_search
---
title: Tunes the system for cryptocurrency mining
id: c682d2ff-b933-5558-bd75-93755f85f94e
name: miner_tuning
description: Miners want huge pages and the processor's own registers.
author: Detonator
level: medium
tags: [attack.impact, attack.t1496]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/proc/sys/vm/nr_hugepages, /dev/cpu/*/msr, /sys/*/hugepages-*/nr_hugepages]
  condition: selection
---
title: Kills competing cryptocurrency miners
id: 0d35ce60-8cd3-5c37-b0b7-adb2de218457
name: rivals_killed
description: It hunts processes by the names of known miners and bots.
author: Detonator
level: high
tags: [attack.impact, attack.t1489, attack.t1496]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/pkill, /killall]
    CommandLine|contains: [xmrig, kdevtmpfsi, kinsing, minerd, cryptonight, stratum, kthreaddi, watchbog,
      sysupdate]
  condition: selection
---
title: Writes content that looks encrypted
name: random_content
logsource:
  category: file_content
detection:
  selection:
    Random: true
    Downloaded: false
  filter_known:
    FileType|contains: [compressed, archive, image data, ELF, Media, Audio, PDF, byte-compiled, text,
      Certificate, Font, timezone]
  filter_unpacking:
    Program|endswith: [/tar, /unzip, /dpkg, /cp, /rsync]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Writes a file that openssl or gpg encrypted
name: openssl_content
logsource:
  category: file_content
detection:
  selection:
    FileType|contains: ['openssl enc''d', encrypted]
  filter_unpacking:
    Program|endswith: [/tar, /unzip, /dpkg, /cp, /rsync]
    Origin: image
  condition: selection and not filter_unpacking
---
title: Writes many encrypted files
name: many_encrypted
correlation:
  type: value_count
  rules: [random_content, openssl_content]
  timespan: 1d
  condition:
    field: TargetFilename
    gte: 10
---
title: Deletes a file that is not temporary
name: original_deleted
logsource:
  category: file_delete
detection:
  selection:
    Succeeded: true
  filter_package:
    Program|endswith: /dpkg
    Origin: image
  condition: selection and not filter_package
---
title: Overwrites a file with content that looks encrypted
name: original_overwritten
logsource:
  category: file_content
detection:
  selection:
    Random: true
    Rewritten: true
  condition: selection
---
title: Adds an extension to a file
name: extension_added
logsource:
  category: file_rename
detection:
  selection:
    AddedExtension|exists: true
  filter_usual:
    AddedExtension: ['.bak', '.old', '.orig', '.1', '.gz', '.tmp', '.dpkg-*', '.txt', '.log', '.jpg', '.done']
  condition: selection and not filter_usual
---
title: Deletes, renames or overwrites many files
name: many_originals_gone
correlation:
  type: value_count
  rules: [original_deleted, original_overwritten, extension_added]
  timespan: 1d
  condition:
    field: TargetFilename
    gte: 10
---
title: Encrypts many files and removes the originals
id: 85543b82-6950-5a33-991a-6701c0982c08
name: mass_encryption
description: At least ten files were written with random-looking content, and as many were deleted, renamed or
  overwritten.
author: Detonator
level: critical
tags: [attack.impact, attack.t1486]
correlation:
  type: temporal
  rules: [many_encrypted, many_originals_gone]
  timespan: 1d
---
title: Gives many files one new extension
id: 9a7ebb55-7fa2-5bae-b1f4-3a5916b584e8
name: mass_renaming
description: Ransomware marks what it has encrypted.
author: Detonator
level: medium
tags: [attack.impact, attack.t1486]
correlation:
  type: value_count
  rules: [extension_added]
  group-by: [AddedExtension]
  timespan: 1d
  condition:
    field: TargetFilename
    gte: 10
---
title: Leaves a ransom note
id: 8e80e528-b103-506e-aa40-315988882c47
name: ransom_note
description: A text speaks of encrypted files and of paying for them.
author: Detonator
level: high
tags: [attack.impact, attack.t1486, attack.t1657]
logsource:
  category: file_content
detection:
  selection:
    Added|re|i: '(files|data|documents)\b.{0,40}\b(encrypted|locked)'
    Added|contains: [bitcoin, btc, monero, ransom, '.onion', payment]
    Size|lt: 16384
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  filter_script:
    FileType|contains: script
  condition: selection and not 1 of filter_*
---
title: Deletes one of the system's or a user's files
name: image_file_deleted
logsource:
  category: file_delete
detection:
  selection:
    Existed: true
    Succeeded: true
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
  filter_temporary:
    TargetFilename|startswith: [/tmp/, /var/tmp/, /dev/shm/, /run/shm/, /dev/mqueue/, /var/cache/, /run/,
      /var/lib/apt/]
  filter_caches:
    TargetFilename|contains: /__pycache__
  condition: selection and not 1 of filter_*
---
title: Deletes many existing files
id: fa0d020e-0589-5c6b-b649-012c685bb926
name: mass_deletion
description: At least 25 files of the system or its users were removed.
author: Detonator
level: high
tags: [attack.impact, attack.t1485]
correlation:
  type: value_count
  rules: [image_file_deleted]
  timespan: 1d
  condition:
    field: TargetFilename
    gte: 25
---
title: Writes to a disk directly
id: d1f0d219-e606-5237-a4a9-119c8fa35d41
name: disk_overwritten
description: Writing past the file system destroys it.
author: Detonator
level: critical
tags: [attack.impact, attack.t1561.002, attack.t1561.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|re: '^/dev/((s|v|xv|h)d[a-z]\d*|nvme\d+n\d+\S*|mmcblk\d\S*|mtd(block)?\d+|dm-\d+)$'
  condition: selection
---
title: Shreds files
id: 4538af64-44da-5679-b9d0-165229a25776
name: files_shredded
description: They are overwritten so that nothing can be recovered.
author: Detonator
level: medium
tags: [attack.impact, attack.defense-evasion, attack.t1485, attack.t1070.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/shred, /wipe, /srm]
  condition: selection
---
title: Deletes backups or snapshots
id: 1602bd6f-471b-57bc-a50e-1d66cbc67710
name: backups_deleted
description: Without them, what is destroyed stays so.
author: Detonator
level: high
tags: [attack.impact, attack.t1490]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename|startswith: [/var/backups, /.snapshots, /timeshift, /var/lib/bacula]
    Existed: true
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  condition: selection and not filter_package
---
title: Stops a database or a hypervisor
id: aa2972cd-f0d0-5252-a2c0-fa36bc12aa3a
name: data_service_stopped
description: Ransomware does this to free the files that they hold.
author: Detonator
level: medium
tags: [attack.impact, attack.t1489]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/systemctl, /service, /pkill, /killall]
    CommandLine|re: '(\bstop\b|^\S*(pkill|killall)).*(mysql|mariadb|postgres|mongo|redis|oracle|libvirt|vmx|elasticsearch)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Kills a system service
id: f4bdf496-4448-5920-9b83-5f0e9a1392f0
name: system_process_killed
description: It ended a daemon that it had not started.
author: Detonator
level: medium
tags: [attack.impact, attack.t1489]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: signal
    TargetIsOwn: false
    Detail|startswith: [SIGKILL, SIGTERM, SIGSTOP]
    TargetName: [sshd, cron, atd, systemd-*, dbus-daemon, rsyslogd]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Locks or deletes an account
id: 00c796c0-3e22-5ec9-94e7-3a035d6938d4
name: account_removed
description: Its owner can no longer log in.
author: Detonator
level: medium
tags: [attack.impact, attack.t1531]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /userdel
    - Image|endswith: /passwd
      CommandLine|re: ' (-l|--lock)\b'
    - Image|endswith: /usermod
      CommandLine|re: ' (-L|--lock)\b'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Shuts the machine down or restarts it
id: 54849858-f77c-544b-ba96-bc2fc73290f3
name: shutdown
description: It ran a command that ends every service.
author: Detonator
level: medium
tags: [attack.impact, attack.t1529]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/shutdown, /reboot, /poweroff, /halt]
    - Image|endswith: /systemctl
      CommandLine|re: ' (reboot|poweroff|halt)$'
  filter_asking:
    CommandLine|contains: ['--help', '--version']
  condition: selection and not filter_asking
---
title: Sends the kernel a SysRq command
id: b708c533-321b-585c-b597-31d63cee385c
name: system_request
description: These can crash or restart the machine at once.
author: Detonator
level: medium
tags: [attack.impact, attack.t1529]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: /proc/sysrq-trigger
  condition: selection
---
title: Changes a website's front page or the login banner
id: dd58c3d4-c00f-5780-b309-1372ae7a4e81
name: defacement
description: Intruders leave their message there. Deployments write them too.
author: Detonator
level: low
tags: [attack.impact, attack.t1491]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/www/*index.*, /etc/motd, /etc/issue, /etc/issue.net]
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  condition: selection and not filter_package
---
title: Floods a host with UDP packets
id: 906b3ef1-a139-5526-8b02-4e349b3733e1
name: flood
description: It sent more than a megabyte of UDP to one port.
author: Detonator
level: high
tags: [attack.impact, attack.t1498.001]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: udp
    BytesSent|gt: 1000000
  condition: selection
