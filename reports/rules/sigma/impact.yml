# Mining, ransom and destruction.
title: Uses a cryptocurrency mining protocol
id: 59490131-b4f1-56c1-b560-bd896161bc9b
name: mining_protocol
description: The first bytes are a login of the Stratum protocol.
author: Detonator
level: critical
tags: [attack.impact, attack.t1496.001]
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
tags: [attack.impact, attack.t1496.001]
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
tags: [attack.impact, attack.t1496.001]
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
level: low
tags: [attack.impact, attack.t1496.001]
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
tags: [attack.impact, attack.persistence, attack.t1489, attack.t1496.001, attack.t1668]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/pkill, /killall]
    CommandLine|contains: [xmrig, kdevtmpfsi, kinsing, minerd, cryptonight, stratum, kthreaddi, watchbog, sysupdate]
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
    FileType|contains: [compressed, archive, image data, ELF, Media, Audio, PDF, byte-compiled, text, Certificate,
      Font, timezone]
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
    Tool: package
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
    AddedExtension: [.bak, .old, .orig, '.1', .gz, .tmp, .dpkg-*, .txt, .log, .jpg, .done]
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
description: At least ten files were written with random-looking content, and as many were deleted, renamed or overwritten.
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
    Added|contains: [bitcoin, btc, monero, ransom, .onion, payment]
    Size|lt: 16384
  filter_package:
    Tool: package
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
      /var/lib/apt/, /usr/share/doc/, /usr/share/man/, /usr/share/locale/, /usr/share/info/, /var/log/]
  filter_caches:
    TargetFilename|contains: /__pycache__
  filter_accounts:
    Tool: accounts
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
  filter_tools:
    Tool: partitioner
  condition: selection and not filter_tools
---
title: Shreds files
id: 4538af64-44da-5679-b9d0-165229a25776
name: files_shredded
description: They are overwritten so that nothing can be recovered.
author: Detonator
level: low
tags: [attack.impact, attack.stealth, attack.t1485, attack.t1070.004]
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
level: medium
tags: [attack.impact, attack.t1490]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename|startswith: [/var/backups, /.snapshots, /timeshift, /var/lib/bacula]
    Existed: true
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Stops a database or a hypervisor
id: aa2972cd-f0d0-5252-a2c0-fa36bc12aa3a
name: data_service_stopped
description: Ransomware does this to free the files that they hold.
author: Detonator
level: low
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
level: low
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
    - Image|endswith: /deluser
    - Image|endswith: /chage
      CommandLine|re: ' -E ?0'
    - Image|endswith: [/usermod, /chsh]
      CommandLine|re: '-s ?\S*(nologin|false)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Shuts the machine down or restarts it
id: 54849858-f77c-544b-ba96-bc2fc73290f3
name: shutdown
description: It ran a command that ends every service.
author: Detonator
level: low
tags: [attack.impact, attack.t1529]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/shutdown, /reboot, /poweroff, /halt]
    - Image|endswith: /systemctl
      CommandLine|re: ' (reboot|poweroff|halt)$'
    - Image|endswith: [/init, /telinit]
      CommandLine|re: ' [06]$'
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
title: Changes the login banner or the wallpaper
id: dd58c3d4-c00f-5780-b309-1372ae7a4e81
name: defacement
description: Users see it when they log in.
author: Detonator
level: low
tags: [attack.impact, attack.t1491.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/motd, /etc/issue, /etc/issue.net, /etc/motd.d/*, /usr/share/backgrounds/*]
  filter_package:
    Tool: package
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
---
title: Stops a service
id: 2e95fa83-3deb-58b4-ba70-36243601a1d3
name: service_stopped
description: systemctl, service or a kill by name was used.
author: Detonator
level: informational
tags: [attack.impact, attack.t1489]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/systemctl, /service, /invoke-rc.d]
      CommandLine|re: ' (stop|kill|disable|mask)\b'
    - Image|endswith: [/pkill, /killall]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Overwrites a file with zeros or noise
id: 83052b01-bbec-56c8-9974-4a4fc91b9d1e
name: file_wiped
description: dd was told to write over what is there.
author: Detonator
level: low
tags: [attack.impact, attack.t1485]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /dd
    CommandLine|re: '(?=.*if=/dev/(zero|u?random))(?=.*of=/(etc|home|root|var/(www|lib|log)|srv|boot)/)'
  filter_swap:
    CommandLine|contains: swap
  condition: selection and not filter_swap
---
title: Deletes files of a user or of a site
id: 598ab2a4-ef6b-5da5-a427-358f67fb6f8d
name: user_files_deleted
description: They were there before the sample.
author: Detonator
level: low
tags: [attack.impact, attack.t1485]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename: [/root/*, /home/*, /srv/*, /var/www/*]
    Existed: true
    Succeeded: true
  filter_tools:
    Tool: [accounts, package]
  condition: selection and not filter_tools
---
title: Encrypts a file
id: 29f42301-e298-5796-9f42-dd736c7a3889
name: file_encrypted
description: Ransomware does that to many, and a backup to one.
author: Detonator
level: low
tags: [attack.impact, attack.t1486]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /openssl
      CommandLine|re: ' (enc|aes\S+) (?!.*-d\b).*-(in|out) '
    - Image|endswith: /gpg
      CommandLine|re: ' (-c|--symmetric|-e|--encrypt)\b'
    - Image|endswith: [/ccrypt, /ccencrypt, /age]
    - Image|endswith: [/zip, /7z]
      CommandLine|re: ' (-P|-p\S|--password)'
  condition: selection
---
title: Has a tool delete snapshots or backups
id: b67741ea-4811-5210-8369-37b565f3fddf
name: snapshots_deleted
description: The system can then not be put back as it was.
author: Detonator
level: medium
tags: [attack.impact, attack.t1490]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/snapper, /timeshift]
      CommandLine|re: ' (delete|--delete)'
    - Image|endswith: /btrfs
      CommandLine|re: subvolume delete
    - Image|endswith: /zfs
      CommandLine|re: 'destroy .*@'
    - Image|endswith: /lvremove
      CommandLine|re: snap
    - Image|endswith: /vim-cmd
      CommandLine|re: snapshot.removeall
    - Image|endswith: [/borg, /restic]
      CommandLine|re: ' (delete|forget --keep-last 0)'
  condition: selection
---
title: Has a tool erase a disk's partition table
id: 69a42802-e114-573c-ae79-de0b9a16842f
name: signatures_wiped
description: The data on it can then not be found.
author: Detonator
level: medium
tags: [attack.impact, attack.t1561.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /wipefs
      CommandLine|re: ' -\w*a'
    - Image|endswith: /sgdisk
      CommandLine|re: '--zap|-Z'
    - Image|endswith: /parted
      CommandLine|re: mklabel
  condition: selection
---
title: Has a tool erase a whole disk
id: d0addb04-b273-5273-9508-412921bd9630
name: disk_discarded
description: All that is on it is lost.
author: Detonator
level: medium
tags: [attack.impact, attack.t1561.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/blkdiscard, /nwipe]
    - Image|endswith: /shred
      CommandLine|re: ' /dev/'
  condition: selection
---
title: Changes a website's front page
id: b3d87a26-e9e4-5ff4-854d-7a1ba3c8269f
name: site_defaced
description: Visitors will see the new one.
author: Detonator
level: low
tags: [attack.impact, attack.t1491.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/www/*index.*, /usr/share/nginx/html/index.*, /srv/www/*index.*]
  filter_package:
    Tool: package
  filter_scripts:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Starts or looks up a service that sells the machine's bandwidth
id: 94ed984d-3824-54de-ac0e-b1e65cf46771
name: bandwidth_sold
description: Strangers then reach the internet through it.
author: Detonator
level: medium
tags: [attack.impact, attack.t1496.002]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|contains: [honeygain., pawns.app, packetstream.io, earnapp.com, traffmonetizer., peer2profit.,
      repocket.]
  condition: selection
---
title: Sends a request that gets a far larger answer
id: 4b524b7e-581c-5d09-820e-0a8cdc325834
name: reflector_asked
description: With a forged sender, such requests flood a victim.
author: Detonator
level: medium
tags: [attack.impact, attack.t1498.002]
logsource:
  category: network_connection
detection:
  selection:
    - Protocol: udp
      DestinationPort: [11211, 19]
    - Protocol: udp
      DestinationPort: 1900
      Sent|contains: 'ssdp:all'
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Starts a tool that floods a host
id: 4dda011e-0590-530b-b126-3fb56bf9cd13
name: flood_tool
description: It sends packets as fast as it can.
author: Detonator
level: medium
tags: [attack.impact, attack.t1498.001, attack.t1499.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/hping3, /nping]
      CommandLine|re: '--flood|--rate'
    - Image|endswith: /ping
      CommandLine|re: ' -\w*f'
    - Image|endswith: /t50
  condition: selection
---
title: Opens a connection
id: 5577f680-dd35-53f1-9d33-23e9fbdfe3b6
name: connection_made
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  filter_packages:
    Image|startswith: /usr/lib/apt/
  condition: selection and not 1 of filter_*
---
title: Opens very many connections to one service
id: 32052e23-333b-58d8-9e6d-d272f2012f69
name: connection_flood
description: So many at once can exhaust it.
author: Detonator
level: medium
tags: [attack.impact, attack.t1499.001, attack.t1499.002]
correlation:
  type: event_count
  rules: [connection_made]
  group-by: [DestinationIp, DestinationPort]
  timespan: 30s
  condition:
    gte: 150
---
title: Starts a tool that loads a web server
id: 33b64ae3-31d7-5fc3-8cc0-8089bcfe4808
name: load_tool
description: It sends requests as fast as it can.
author: Detonator
level: low
tags: [attack.impact, attack.t1499.002, attack.t1499.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ab, /siege, /wrk, /slowloris, /slowhttptest, /hey]
  filter_asking:
    CommandLine|contains: ['--help', '--version']
  condition: selection and not filter_asking
---
title: Has a tool change the records of a database
id: 1fafe4ea-6bbb-5113-8c53-86be80fc2a92
name: settings_of_data_changed
description: An update or a delete was given on its command line.
author: Detonator
level: low
tags: [attack.impact, attack.t1565.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/mysql, /psql, /sqlite3]
    CommandLine|re: '(?i)\b(update \w+ set|delete from)\b'
  condition: selection
---
title: Starts a tool that rewrites traffic as it passes
id: 1e09b739-a97d-5e5b-b66f-95633346001e
name: traffic_rewritten
description: What arrives is not what was sent.
author: Detonator
level: medium
tags: [attack.impact, attack.t1565.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/netsed, /mitmdump, /mitmproxy, /etterfilter]
    - Image|endswith: /iptables
      CommandLine|re: '-j NFQUEUE'
  condition: selection
---
title: Holds code that puts a wallet's address on the clipboard
id: a27d298e-654d-55ae-a7fd-f3359fa01522
name: clipboard_replaced
description: A payment that is pasted then goes to another.
author: Detonator
level: medium
tags: [attack.impact, attack.t1565.003]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(?s)\A(?=.*(xclip|xsel|wl-copy|pyperclip))(?=.*\b(bc1[a-z0-9]{25,}|0x[0-9a-fA-F]{40})\b)'
  condition: selection
---
title: Calls a mail server
id: ee74bed6-e513-58ce-87a6-6f2f8db4b2e2
name: mail_made
logsource:
  category: network_connection
detection:
  selection:
    Service: smtp
  condition: selection
---
title: Sends very many mails
id: a1e553c6-d182-57f4-914b-e3519e8e5369
name: mail_flood
description: They bury a mailbox.
author: Detonator
level: medium
tags: [attack.impact, attack.t1667]
correlation:
  type: event_count
  rules: [mail_made]
  timespan: 10m
  condition:
    gte: 20
