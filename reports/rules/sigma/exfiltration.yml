# Gathering data and sending it away, and spreading.
title: Archives keys or password files
id: 10cb68f0-a44b-508c-b224-d2907b5f5508
name: secrets_archived
description: An archiver was pointed straight at credentials.
author: Detonator
level: high
tags: [attack.collection, attack.credential-access, attack.t1560.001, attack.t1552.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/tar, /zip, /7z, /7za, /gzip]
    CommandLine|re: '/\.(ssh|aws|gnupg|kube)\b|/etc/shadow'
  filter_excluded:
    CommandLine|contains: '--exclude'
  condition: selection and not filter_excluded
---
title: Makes an archive
id: 307ce0d7-3912-5c66-8458-2ecc9b20f709
name: archive_made
description: Backups do this, and so does theft.
author: Detonator
level: informational
tags: [attack.collection, attack.t1560.001]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    FileType|contains: [tar archive, gzip compressed, Zip archive, XZ compressed, bzip2 compressed]
    Downloaded: false
  condition: selection
---
title: Uploads a file
id: e1c6386f-4fe6-52c0-9a25-a8ba02ddf467
name: file_uploaded
description: A download tool was told to send a file.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1048, attack.t1041]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /curl
      CommandLine|re: ' (-T|--upload-file) |(-F|--form) ?\S+=[@<]|(-d|--data\S*) ?@'
    - Image|endswith: /wget
      CommandLine|contains: ['--post-file', '--body-file']
  condition: selection
---
title: Sends account files or a private key in a request
id: 33823291-b9b7-57ce-8793-1c9004d9bb39
name: accounts_sent
description: The body has lines of /etc/passwd or /etc/shadow, or a key.
author: Detonator
level: critical
tags: [attack.exfiltration, attack.t1041]
logsource:
  category: proxy
detection:
  selection:
    Body|re: 'root(:|%3A)(x|\*|!|\$[^:]+)(:|%3A)\d+(:|%3A)\d|BEGIN[ +][A-Z +]*PRIVATE[ +]KEY|cm9vdDp4OjA6MD|aws_secret_access_key'
  condition: selection
---
title: Sends account files or a private key over a raw connection
id: 95a866a6-9907-5332-b42a-0f800e377c71
name: secrets_sent_raw
description: The first bytes have lines of /etc/passwd or /etc/shadow, or a key.
author: Detonator
level: critical
tags: [attack.exfiltration, attack.t1048.003]
logsource:
  category: network_connection
detection:
  selection:
    Sent|re: '^root:(x|\*|!|\$[^:]+):\d+:\d|BEGIN [A-Z ]*PRIVATE KEY'
  condition: selection
---
title: Sends a body
name: data_sent
logsource:
  category: proxy
detection:
  selection:
    cs-bytes|gt: 0
  condition: selection
---
title: Reads a secret
name: secret_taken
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/shadow, '*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config', '*/.git-credentials',
      '*/.bash_history']
    Operation: read
    Succeeded: true
    Swept: 0
  filter_accounts:
    Program|endswith: [/sudo, /su, /login, /sshd, /cron, /atd, /passwd, /chpasswd, /useradd, /usermod, /userdel,
      /groupadd, /groupmod, /groupdel, /gpasswd, /chage, /chfn, /chsh, /unix_chkpwd, /pwck, /grpck, /runuser,
      /crontab, /systemd, /systemd-sysusers, /newgrp]
    Origin: image
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Reads secrets and then sends data out
id: ee0475ed-4bb7-592c-9ee6-9fe22b35c8fb
name: secret_then_upload
description: A request with a body followed the reading of credentials.
author: Detonator
level: high
tags: [attack.exfiltration, attack.t1041, attack.t1020]
correlation:
  type: temporal_ordered
  rules: [secret_taken, data_sent]
  timespan: 10m
---
title: Sends system information to a server
id: 0587a82b-50a2-5f6c-ba97-03ae17f605f5
name: system_details_sent
description: A request carries the output of id or uname.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.discovery, attack.t1041, attack.t1082]
logsource:
  category: proxy
detection:
  selection:
    - Body|re: 'uid(=|%3D)\d+(\(|%28)|Linux[ +]\S+[ +]\d+\.\d+\.\d+'
    - c-uri-query|re: 'uid(=|%3D)\d+(\(|%28)'
  condition: selection
---
title: Posts to a chat bot or webhook
id: a85fe71b-78b6-5f3d-a426-a44b99ed54f3
name: chat_webhook
description: Stealers report through chat services, which firewalls let by.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1567.004]
logsource:
  category: proxy
detection:
  selection:
    c-uri|contains: [api.telegram.org*/bot, discord.com/api/webhooks, discordapp.com/api/webhooks, webhook.site/]
  condition: selection
---
title: Uploads to an anonymous file host
id: cb3a25e6-35a5-5aef-bbb9-62ccd7e1bea1
name: file_sharing_upload
description: Such a host needs no account.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1567.002]
logsource:
  category: proxy
detection:
  selection:
    cs-method: [PUT, POST]
    cs-host|re: '(^|\.)(transfer\.sh|file\.io|0x0\.st|gofile\.io|temp\.sh|bashupload\.com|catbox\.moe)\b'
  condition: selection
---
title: Looks up a name with a long encoded part
name: long_label
logsource:
  category: dns_query
detection:
  selection:
    QueryName|re: '(^|\.)[a-z0-9_=-]{30,}\.'
  condition: selection
---
title: Sends data inside DNS names
id: edb3ed7a-d150-562e-ad63-66a1faa2af2b
name: dns_tunnel
description: Several names had a label too long for a person to have chosen.
author: Detonator
level: high
tags: [attack.exfiltration, attack.command-and-control, attack.t1048.003, attack.t1071.004]
correlation:
  type: value_count
  rules: [long_label]
  timespan: 1d
  condition:
    field: QueryName
    gte: 3
---
title: Sends mail over SMTP
id: 4bdf9d2f-4307-5981-a668-dddefedc214b
name: mail_sent
description: It spoke SMTP to a server, not through the mail system.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.command-and-control, attack.t1048, attack.t1071.003]
logsource:
  category: network_connection
detection:
  selection:
    Service: smtp
  condition: selection
---
title: Sends data over FTP
id: 68515de1-4c0c-5e69-832b-e6a95e667329
name: ftp_upload
description: It stored a file on an FTP server.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1048.003]
logsource:
  category: network_connection
detection:
  selection:
    Service: ftp-data
    BytesSent|gt: 0
  condition: selection
---
title: Runs or looks for a tool that captures the screen or the clipboard
id: 75080d92-6f5c-5063-bc9c-decb265ab11f
name: screen_capture
description: Spyware for desktops leans on these.
author: Detonator
level: low
tags: [attack.collection, attack.t1113, attack.t1115]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/bin/scrot, /bin/xwd, /bin/gnome-screenshot, /bin/xclip, /bin/xsel]
    Swept: 0
  condition: selection
---
title: Connects over SSH without checking the host key
id: b981b724-9751-5c7b-bbb5-5ec5a74ca3dd
name: unattended_ssh
description: Worms turn off the check of host keys, as some deployment scripts do.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1021.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ssh, /scp, /sshpass]
    CommandLine|contains: ['StrictHostKeyChecking=no', StrictHostKeyChecking no]
  condition: selection
---
title: Calls a port for remote logins
name: login_port
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    DestinationPort: [22, 23, 2323, 2375, 5555, 6379]
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Connects to the login ports of many hosts
id: 3bdeb790-323f-51b3-8acc-63ef4cbeabdb
name: spreading
description: This is how worms look for their next machine.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.credential-access, attack.t1021.004, attack.t1110]
correlation:
  type: value_count
  rules: [login_port]
  timespan: 1d
  condition:
    field: DestinationIp
    gte: 10
---
title: Sends a request with a shell command in its URL
id: c0e6f946-0956-5fd4-9184-1c1c0e0fa39a
name: exploit_request
description: This is an attack on another machine.
author: Detonator
level: high
tags: [attack.initial-access, attack.t1190]
logsource:
  category: proxy
detection:
  selection:
    c-uri-query|re|i: '(;|%3B|`|%60|\$\(|%24%28|\||%7C)(\+|%20)*(wget|curl|chmod|busybox|cd)(\+|%20|\$\{IFS)|\$\{jndi:'
  condition: selection
