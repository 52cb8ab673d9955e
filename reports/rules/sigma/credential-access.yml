# Theft of passwords, keys and tokens.
title: Reads the password hashes
id: fb76d91d-ced2-5c79-b6be-f47a7154a165
name: shadow_read
description: A program that has no part in logging in asked for /etc/shadow by name.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1003.008]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/shadow, '/etc/shadow-', /etc/gshadow, /etc/security/opasswd]
    Operation: read
    Swept: 0
  filter_accounts:
    Program|endswith: [/sudo, /su, /login, /sshd, /cron, /atd, /passwd, /chpasswd, /useradd, /usermod, /userdel,
      /groupadd, /groupmod, /groupdel, /gpasswd, /chage, /chfn, /chsh, /unix_chkpwd, /pwck, /grpck, /runuser,
      /crontab, /systemd, /systemd-sysusers, /newgrp]
    Origin: image
  filter_inventory:
    Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
    Origin: image
  filter_lookup:
    Image|endswith: [/perl, /dpkg-preconfigure]
    Origin: image
    CommandLine|contains: [adduser, deluser, debconf, 'dpkg-']
  condition: selection and not 1 of filter_*
---
title: Tries to read private SSH keys
id: 7b0413bf-91b1-586c-b2ab-2755c3948b21
name: ssh_key_read
description: A key of a user was read or looked for, and not by an SSH client.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.004]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: ['*/.ssh/id_*', '*/.ssh/*.pem']
    Operation: [read, find]
  filter_public:
    TargetFilename|endswith: '.pub'
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen, /ssh-add, /ssh-agent]
    Origin: image
  filter_backup:
    - Swept|gte: 2
    - Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
      Origin: image
  condition: selection and not 1 of filter_*
---
title: Reads the SSH server's private key
id: e5eebd50-a4e4-5b17-b49b-ff8e587c54b8
name: ssh_host_key_read
description: With it, another machine can pose as this one.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.004]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: /etc/ssh/ssh_host_*_key
    Operation: read
    Swept: 0
  filter_server:
    Program|endswith: [/sshd, /ssh-keygen]
    Origin: image
  filter_inventory:
    Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Lists a folder that holds keys or credentials
id: 5b3cce32-e6a2-5bbd-85d9-1a874ba4efb7
name: secret_folder_listed
description: It went straight to where keys are kept.
author: Detonator
level: low
tags: [attack.credential-access, attack.discovery, attack.t1552.004, attack.t1083]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/.ssh, /.gnupg, /.aws, /.kube]
    Operation: [list, find, read]
    Swept: 0
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen, /gpg, /mkdir]
    Origin: image
  condition: selection and not filter_client
---
title: Tries to read cloud credentials
id: eada1bd3-bb0d-5be8-93a8-aa3ec25b3177
name: cloud_credentials_read
description: A file of access keys for a cloud or a cluster was read or looked for.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: [/.aws/credentials, /.config/gcloud/, /.azure/, /.kube/config, /.docker/config.json,
      /.s3cfg, /.passwd-s3fs, /.oci/config]
    Operation: [read, find]
  filter_backup:
    - Swept|gte: 2
    - Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
      Origin: image
  filter_client:
    Program|endswith: [/aws, /gcloud, /az, /kubectl, /docker, /helm, /terraform]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Tries to read a Kubernetes service account token
id: 896231fe-f88b-5d01-83bf-53198d1c1264
name: service_account_token_read
description: It opens the API of the Kubernetes cluster.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1528]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: /secrets/kubernetes.io/
    Operation: [read, find]
  condition: selection
---
title: Tries to read stored passwords
id: fc788c98-a23f-505c-b704-ce6c3676734b
name: password_file_read
description: A file in which a tool keeps passwords or tokens was read or looked for.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/.git-credentials, /.pgpass, /.my.cnf, /.pypirc, /.vault-token, /wp-config.php,
      /.htpasswd, /filezilla/sitemanager.xml, /filezilla/recentservers.xml]
    Operation: [read, find]
  filter_backup:
    Swept|gte: 1
  filter_client:
    Program|endswith: [/git, /psql, /pg_dump, /mysql, /mysqldump, /php]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Tries to read a browser's passwords or cookies
id: e0c828d5-b775-5fd1-8de9-d8bd1060af8f
name: browser_secrets_read
description: Only the browser itself has a use for these files.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1555.003, attack.t1539]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/Login Data, /Default/Cookies, /logins.json, /key4.db, /cookies.sqlite]
    Operation: [read, find]
  filter_backup:
    - Swept|gte: 2
    - Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
      Origin: image
  condition: selection and not filter_backup
---
title: Tries to read a keyring or a password store
id: a1e5efb0-daf7-5dbf-b058-93a3df974f21
name: keyring_read
description: These hold the passwords of a desktop user.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1555]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: [/.local/share/keyrings, /.password-store, /kwalletd, /.gnupg/private-keys,
      /.gnupg/secring, '.kdbx']
    Operation: [read, find]
  filter_backup:
    Swept|gte: 1
  filter_client:
    Program|endswith: [/gpg, /gpg-agent, /pass]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Tries to read cryptocurrency wallets
id: 4d495650-5a1f-5a17-8536-6a70e0e24eb0
name: wallet_read
description: The files of a wallet were read or looked for.
author: Detonator
level: high
tags: [attack.collection, attack.impact, attack.t1005, attack.t1657]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: [/wallet.dat, /.electrum/wallets, /.ethereum/keystore, /.config/Exodus,
      /.config/solana/id.json, /.bitmonero]
    Operation: [read, find, list]
  filter_backup:
    Swept|gte: 1
  condition: selection and not filter_backup
---
title: Reads a user's command history
id: 844ce547-ba41-5bd3-8414-2014dd06a76f
name: history_read
description: Passwords and host names are often typed there.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.003]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|re: '/\.(bash|zsh|sh|mysql|psql)_history$'
    Operation: read
    Swept: 0
  filter_shell:
    Program|endswith: [/sh, /dash, /bash, /zsh, /ksh, /ash]
    Origin: image
  filter_inventory:
    Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Searches files for passwords
id: 16c8a8fe-3e97-5ad3-9487-9bfd9b84a5ef
name: password_search
description: A recursive search looked for words that mark secrets.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/grep, /egrep, /rg]
    CommandLine|re: '\s(-\w*[rR]\w*|--recursive)\s'
    CommandLine|re|i: 'passw|secret|api.?key|private key|AKIA|token'
  condition: selection
---
title: Searches the disk for keys
id: 82ef1ca8-5da6-5a86-b870-cd6b76de9155
name: key_search
description: A search looked for files with the names of keys.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/find, /locate]
    CommandLine|contains: [id_rsa, id_ed25519, '\*.pem', '\*.key', '\*.p12', '\*.kdbx', '.env']
  condition: selection
---
title: Reads another process's memory
id: 27149111-4fdb-5222-9b3e-8fd40bf511fd
name: process_memory_read
description: Passwords and keys can be found there in clear.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.007]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|re: '^/proc/\d+/mem$'
    Operation: read
  filter_own:
    TargetFilename|fieldref|contains: ProcessId
  filter_debugger:
    Program|endswith: [/gdb, /strace]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Reads a process's environment
name: environment_read
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|re: '^/proc/\d+/environ$'
    Operation: read
  filter_tools:
    Program|endswith: [/ps, /top, /pgrep, /pkill, /systemctl, /systemd-detect-virt]
    Origin: image
  condition: selection and not filter_tools
---
title: Reads the environments of many processes
id: af90f89c-9fd1-5e0e-b501-4fd9779a5753
name: environments_harvested
description: Services are often given their secrets in variables.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552, attack.t1003.007]
correlation:
  type: value_count
  rules: [environment_read]
  timespan: 1d
  condition:
    field: TargetFilename
    gte: 5
---
title: Queries the cloud metadata service
id: e45af439-d39e-5a26-a287-3060355efa1a
name: metadata_service
description: It hands out the machine's cloud credentials.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.005]
logsource:
  category: network_connection
detection:
  selection:
    - DestinationIp: ['169.254.169.254', '100.100.100.200', '169.254.170.2']
    - DestinationHostname|startswith: [metadata.google.internal, metadata.tencentyun.com]
  condition: selection
---
title: Changes the PAM login configuration or modules
id: cacc9f0a-09a9-5b25-9681-f5c64f98cacf
name: pam_changed
description: A PAM module or its configuration can log passwords or accept a second one.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1556.003]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/pam.d/*, /etc/pam.conf, /usr/lib/*security/pam_*, /usr/lib64/security/*]
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  filter_updater:
    Program|endswith: /pam-auth-update
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Reads the keyboard device
id: 8b200a04-4bc7-5155-8904-b598d64bd999
name: keyboard_read
description: This is how a key logger works without X.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1056.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|startswith: /dev/input/event
    Operation: read
  condition: selection
---
title: Opens a packet socket, which can sniff traffic
id: c6b054a3-3612-572e-8494-37d7517365b1
name: packet_socket
description: Sniffers use it, and so do back doors that wait for a magic packet.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1040]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: socket
    Detail|startswith: 'packet '
  filter_dhcp:
    Program|endswith: [/dhclient, /arping]
    Origin: image
  condition: selection and not filter_dhcp
---
title: Wraps sudo or ssh to capture passwords
id: 8a5f4940-b690-5b39-979c-a4c9cc8973c8
name: sudo_aliased
description: A start-up file puts an alias or a function in the place of a command that asks for a password.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1056]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [bashrc, profile, '.bash_aliases', '.zshrc']
    Added|re: '(?m)^\s*(alias\s+(sudo|su|ssh|passwd)=(?![''"]?sudo [''"])|(function\s+)?(sudo|su|ssh|passwd)\s*\(\))'
  condition: selection
