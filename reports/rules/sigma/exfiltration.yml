# Sending data away.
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
level: high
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
    cs-bytes|gt: 32
  condition: selection
---
title: Reads a secret
name: secret_taken
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/ssh/ssh_host_*_key, '*/.ssh/id_*', '*/.aws/credentials', '*/.kube/config',
      '*/.git-credentials', '*/.bash_history']
    Targeted: true
    Operation: read
    Succeeded: true
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen, /sshd, /git, /aws, /kubectl]
    Origin: image
  filter_public:
    TargetFilename|endswith: .pub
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
level: low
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
level: low
tags: [attack.exfiltration, attack.command-and-control, attack.t1567.004, attack.t1102.003]
logsource:
  category: proxy
detection:
  selection:
    c-uri|contains: [api.telegram.org*/bot*/send, discord.com*/api/webhooks, discordapp.com*/api/webhooks,
      webhook.site, hooks.slack.com, webhook.office.com]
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
level: low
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
title: Steals credentials
id: 8a67922d-13da-5d5f-a609-daf593a0becf
name: bait_stolen
description: The marker of a credential that was planted as bait left the machine.
author: Detonator
level: critical
tags: [attack.exfiltration, attack.credential-access, attack.t1041, attack.t1552.001]
logsource:
  category: leak
detection:
  selection:
    Bait: [cloud, ssh, git, kubernetes, browser, wallet, registry, project, variable]
  condition: selection
---
title: Sends the account files away
id: e573bc55-51d9-5f08-945e-84c2a7623776
name: account_files_sent
description: Their lines left the machine, perhaps encoded or inside an archive.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1041]
logsource:
  product: linux
  category: leak
detection:
  selection:
    Bait: accounts
  condition: selection
---
title: Sends a stolen file over FTP, DNS, mail or a raw socket
id: f7c6440f-80f4-5535-9eee-685593b04794
name: leak_in_clear
description: These protocols are seldom watched as closely as the web.
author: Detonator
level: informational
tags: [attack.exfiltration, attack.t1048.003]
logsource:
  category: leak
detection:
  selection:
    Service: [ftp, dns, smtp, tcp, udp, icmp]
  condition: selection
---
title: Uploads a file over an encrypted connection
id: 3e2cf9e0-c81f-50ef-8762-bdfe7025b61c
name: uploaded_over_tls
description: The network cannot see what it is.
author: Detonator
level: informational
tags: [attack.exfiltration, attack.t1048.002]
logsource:
  category: proxy
detection:
  selection:
    - c-uri|startswith: 'https://'
      cs-method: PUT
    - c-uri|startswith: 'https://'
      Headers|contains: [multipart/form-data, application/octet-stream]
  condition: selection
---
title: Copies files to another host over SSH
id: 403842f1-4545-5fd4-a0ba-dd69022da2a9
name: copied_over_ssh
description: The network cannot see what they are.
author: Detonator
level: informational
tags: [attack.exfiltration, attack.lateral-movement, attack.t1048.002, attack.t1570]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/scp, /rsync]
      CommandLine|re: ' \S+:\S*$'
    - Image|endswith: /sftp
  condition: selection
---
title: Uploads data that it has encrypted with a password
id: ef255045-6cf3-55b6-8029-8d367159eeda
name: encrypted_upload
description: The body starts as OpenSSL's encrypted files do.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1048.001]
logsource:
  category: proxy
detection:
  selection:
    Body|contains: [Salted__, U2FsdGVkX1]
  condition: selection
---
title: Sends data that it has encrypted over a raw connection
id: 3562f350-c580-52a2-a8a6-74c338d26763
name: encrypted_stream
description: The stream starts as OpenSSL's encrypted files do.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.command-and-control, attack.t1048.001, attack.t1573.001]
logsource:
  category: network_connection
detection:
  selection:
    Sent|startswith: [Salted__, U2FsdGVkX1]
  condition: selection
---
title: Sends data to a code repository
id: 7e668222-cf3f-5973-97c0-5d2cb1b055ef
name: pushed_to_repository
description: A push or an upload went to a site that hosts code.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1567.001]
logsource:
  category: proxy
detection:
  selection:
    cs-method: [POST, PUT]
    c-uri|contains: [git-receive-pack, api.github.com*/gists, api.github.com*/contents/,
      /api/v4/projects/*/repository/files, /api/v4/snippets]
  condition: selection
---
title: Pushes to a Git repository
id: 9e440bce-13b6-5578-9411-158e55a0f2b6
name: git_pushed
description: Git was told to send commits away.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1567.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /git
    CommandLine|re: ' push\b'
  condition: selection
---
title: Uploads to cloud storage
id: 3f411e86-15aa-5518-a063-97dde9e0882c
name: cloud_storage_upload
description: A file went to a bucket or a shared drive.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1567.002]
logsource:
  category: proxy
detection:
  selection:
    cs-method: [POST, PUT]
    cs-host|contains: [.amazonaws.com, storage.googleapis.com, .blob.core.windows.net, dropboxapi.com, mega.nz,
      .r2.cloudflarestorage.com]
  condition: selection
---
title: Has a tool copy files to cloud storage
id: 42fc3971-4c9b-5ee7-84f9-38b399889657
name: cloud_storage_tool
description: It was told to copy or synchronise.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1567.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/rclone, /gsutil, /azcopy, /s3cmd, /aws]
      CommandLine|re: ' (copy|cp|sync|put)\b'
    - Image|endswith: /mega-put
  condition: selection
---
title: Posts text to a paste site
id: 79d4b303-419e-59f2-955c-d6db3dec1c0e
name: pasted
description: Anyone with the link can read it.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1567.003]
logsource:
  category: proxy
detection:
  selection:
    cs-method: [POST, PUT]
    cs-host|contains: [pastebin.com, paste.ee, dpaste., hastebin.com, paste.rs, sprunge.us, ix.io, rentry.co]
  condition: selection
---
title: Uploads something
id: f1ffeefe-152c-5fd7-9996-6096188c3807
name: upload_made
logsource:
  category: proxy
detection:
  selection:
    cs-bytes|gt: 0
    cs-method: [POST, PUT]
  condition: selection
---
title: Uploads data in parts of one size
id: 62131b13-8b15-59fd-aa7c-4685624f4533
name: uploads_in_parts
description: Small parts stay under the thresholds of alerts.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1030]
correlation:
  type: value_count
  rules: [upload_made]
  group-by: [cs-host, cs-bytes]
  timespan: 1d
  condition:
    field: Body
    gte: 4
---
title: Splits a file into parts of one size
id: d561a997-9f12-54e1-a809-03b037465fb6
name: file_split
description: Small parts stay under the thresholds of alerts.
author: Detonator
level: informational
tags: [attack.exfiltration, attack.t1030]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /split
    CommandLine|re: ' (-b|--bytes|-C)'
  condition: selection
---
title: Uploads one file after another
id: b27aeffa-2100-5fde-8def-6c80848334d3
name: uploads_automated
description: Several different uploads went to one host.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1020]
correlation:
  type: value_count
  rules: [upload_made]
  group-by: [cs-host]
  timespan: 1d
  condition:
    field: Body
    gte: 5
---
title: Schedules an upload
id: 4322f797-6cdd-5e32-ae5b-021253e5ed81
name: upload_scheduled
description: A job will send files away at set times.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1029]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/cron*, /var/spool/cron/*, '*/systemd/*.service']
    Added|re: 'curl [^\n]*(-T |--upload-file|[=\s]@/)|\b(scp|rsync) [^\n]* \S+:|--post-file'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Writes to removable media
id: 1f4c2c69-1506-5437-9f6c-924645ba8f4f
name: copied_to_removable_media
description: USB disks are mounted in these folders.
author: Detonator
level: low
tags: [attack.exfiltration, attack.command-and-control, attack.t1052.001, attack.t1092]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/media/*, /run/media/*, /mnt/usb*]
  condition: selection
---
title: Sends a file over Bluetooth
id: 1a6da6f4-8b6a-5d4b-acda-5aa3bc6ef94e
name: bluetooth_used
description: That bypasses the network altogether.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1011.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/obexftp, /ussp-push, /bluetooth-sendto, /obexctl, /bt-obex]
  condition: selection
