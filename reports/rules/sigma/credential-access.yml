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
    Targeted: true
  filter_accounts:
    Tool: accounts
  filter_lookup:
    Image|endswith: [/perl, /dpkg-preconfigure]
    Origin: image
    CommandLine|contains: [adduser, deluser, debconf, 'dpkg-']
  filter_package:
    Ancestors: /usr/bin/dpkg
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
    Targeted: true
  filter_public:
    TargetFilename|endswith: .pub
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen, /ssh-add, /ssh-agent]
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
    Targeted: true
  filter_server:
    Program|endswith: [/sshd, /ssh-keygen]
    Origin: image
  condition: selection and not filter_server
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
    Targeted: true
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
    Targeted: true
  filter_client:
    Program|endswith: [/aws, /gcloud, /az, /kubectl, /docker, /helm, /terraform]
    Origin: image
  condition: selection and not filter_client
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
    Targeted: true
  filter_client:
    Program|endswith: [/git, /psql, /pg_dump, /mysql, /mysqldump, /php]
    Origin: image
  condition: selection and not filter_client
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
    Targeted: true
  condition: selection
---
title: Tries to read a keyring or a password store
id: a1e5efb0-daf7-5dbf-b058-93a3df974f21
name: keyring_read
description: These hold the passwords of a desktop user.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1555.005]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: [/.local/share/keyrings, /.password-store, /kwalletd, /.gnupg/private-keys,
      /.gnupg/secring, .kdbx]
    Operation: [read, find]
    Targeted: true
  filter_client:
    Program|endswith: [/gpg, /gpg-agent, /pass]
    Origin: image
  condition: selection and not filter_client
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
    Targeted: true
  condition: selection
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
    Targeted: true
  filter_shell:
    Program|endswith: [/sh, /dash, /bash, /zsh, /ksh, /ash]
    Origin: image
  condition: selection and not filter_shell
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
    CommandLine|contains: [id_rsa, id_ed25519, '\*.pem', '\*.key', '\*.p12', '\*.kdbx', .env]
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
    Tool: debugger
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
level: low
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
level: medium
tags: [attack.credential-access, attack.t1556.003]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/pam.d/*, /etc/pam.conf, /usr/lib/*security/pam_*, /usr/lib64/security/*]
  filter_package:
    Tool: package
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
  filter_devices:
    Program: [/usr/bin/udevadm, /usr/lib/systemd/systemd-logind]
    Origin: image
  condition: selection and not filter_devices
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
tags: [attack.credential-access, attack.t1056, attack.t1056.002]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [bashrc, profile, .bash_aliases, .zshrc]
    Added|re: '(?m)^\s*(alias\s+(sudo|su|ssh|passwd)=(?![''"]?sudo [''"])|(function\s+)?(sudo|su|ssh|passwd)\s*\(\))'
  condition: selection
---
title: Tries to read cached domain credentials
id: 60f2c5ba-ec95-58f6-8d77-9d95954178f8
name: cached_domain_secrets_read
description: SSSD, Samba and Quest keep them in these files.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1003.005]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/var/lib/sss/db*, /var/lib/sss/secrets*, /var/lib/samba/private/*, /var/opt/quest/vas/authcache*]
    Targeted: true
    Tool: [general, lister, backup]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Tries to read Kerberos tickets
id: 63ff2074-903f-5d8b-9d7b-dfe3ba821fa0
name: kerberos_tickets_read
description: A ticket cache or a keytab lets its holder act as the user.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1558.005]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/tmp/krb5cc*, /etc/krb5.keytab, /run/user/*/krb5cc*]
    Targeted: true
    Operation: [read, find]
    Tool: [general, lister, backup]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Searches for Kerberos tickets
id: 1b85ace5-bb35-50ee-a3fb-7b56357907db
name: kerberos_tickets_searched
description: A search named ticket caches or keytabs.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1558.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/find, /locate]
    CommandLine|re: 'krb5cc|keytab'
  condition: selection
---
title: Searches for certificates with their keys, or exports one
id: adc4aa92-27a6-54e2-93c8-34a4514b6a3b
name: certificates_searched
description: Such a bundle lets its holder act as the user or the host.
author: Detonator
level: low
tags: [attack.credential-access, attack.t1649]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/find, /locate]
      CommandLine|re: '\.(pfx|p12|jks)\b'
    - Image|endswith: /openssl
      CommandLine|re: pkcs12 .*-export
    - Image|endswith: /pk12util
      CommandLine|re: ' -o'
  condition: selection
---
title: Tries to read the private keys of TLS servers
id: 8b46562b-e346-5d03-94c7-37b1e21ecd2d
name: server_keys_read
description: They were asked for by name, and not by a server.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.004, attack.t1649]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/ssl/private/*, /etc/letsencrypt/*privkey*, /etc/kubernetes/pki/*.key,
      /etc/pki/tls/private/*]
    Targeted: true
    Operation: read
    Tool: general
  filter_own:
    Existed: false
    Succeeded: true
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_tool:
    Program|endswith: /openssl
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Tries to read a settings file that often holds secrets
id: 0a013e6d-7336-5e8e-bf60-6907f7ce85b5
name: settings_with_secrets_read
description: It asked for the file by name.
author: Detonator
level: low
tags: [attack.credential-access, attack.t1552.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: ['*/.env', '*/.netrc', '*/.npmrc', '*/.config/gh/hosts.yml', '*/.terraformrc',
      '*/terraform.tfstate', '*/rclone.conf']
    Targeted: true
    Operation: [read, find]
    Tool: general
  filter_clients:
    Tool: downloader
  filter_own:
    Existed: false
    Succeeded: true
  condition: selection and not 1 of filter_*
---
title: Searches for command histories
id: 9fe31659-d02f-5c20-9f0a-943330c0b06d
name: history_searched
description: A search named the files in which shells keep past commands.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/find, /locate]
    CommandLine|re: '_history|\*history'
  condition: selection
---
title: Dumps another process's memory
id: 3ab9b2ce-91c2-59d1-b96e-f2c28e2f7aa1
name: process_memory_dumped
description: A debugger was told to write a core of a running process.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1003.007]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/gcore, /procdump]
    - Image|endswith: /gdb
      CommandLine|re: '(?i)gcore|generate-core|dump (binary )?memory'
  condition: selection
---
title: Asks a password manager for its secrets
id: 008c599a-477c-555d-a8c5-0b36399dca45
name: keyring_asked
description: Its own tool was told to show or export them.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1555.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /secret-tool
      CommandLine|re: ' (search|lookup)'
    - Image|endswith: [/keepassxc-cli, /bw, /op, /lpass, /pass]
      CommandLine|re: ' (show|export|list|get)\b'
  condition: selection
---
title: Looks for the process that holds the keyring
id: 4ff337d5-5622-5b05-bb22-91dca6cb4b55
name: keyring_memory_sought
description: Its memory has the unlocked secrets.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1555.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/pgrep, /pidof, /grep]
    CommandLine|re: 'gnome-keyring|kwalletd'
  condition: selection
---
title: Starts a password cracker
id: 2d4e6473-16a2-54a3-bd31-de8e19cf50fc
name: password_cracker
description: Such a tool tries passwords against stolen hashes.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1110.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/john, /hashcat, /unshadow, /ophcrack]
  condition: selection
---
title: Starts a tool that guesses passwords
id: 1a2ce082-1eaa-5f63-acf1-386a44263b43
name: password_guesser
description: Such a tool tries many logins against a service.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1110.001, attack.t1110.003, attack.t1110.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/hydra, /medusa, /ncrack, /patator, /crowbar, /kerbrute]
  condition: selection
---
title: Tries to log in again and again
id: 6c7a2be2-910f-5cc8-85a5-ef44ce4c0afd
name: logins_repeated
description: It started su, sshpass or sudo with a password many times in a row.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [login_failed]
  group-by: [ParentProcessGuid]
  timespan: 2m
  condition:
    gte: 5
---
title: Gives a password to a login
id: 278b7c25-ad8b-51e8-b1f5-cc2166f88af5
name: login_failed
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /su
      StandardInput: pipe
      User|neq: root
    - Image|endswith: /sshpass
    - Image|endswith: /sudo
      CommandLine|re: ' -\w*S'
  condition: selection
---
title: Sends a password
id: 7f96a4b2-8866-547c-9bd8-07ac4cd5ab58
name: password_sent
logsource:
  category: proxy
detection:
  selection:
    - Headers|startswith: 'Authorization: Basic '
    - Body|re: '(?i)\bpass(word|wd)?"?[=:]'
  condition: selection
---
title: Tries many logins on one site
id: 15aba209-ae63-5223-8f49-72ac17a8d5e0
name: web_logins_repeated
description: It sent one site several different passwords.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1110.001, attack.t1110.004]
correlation:
  type: value_count
  rules: [password_sent]
  group-by: [cs-host]
  timespan: 5m
  condition:
    field: Body
    gte: 5
---
title: Starts a packet sniffer
id: 8af107cc-d065-5f18-805d-17692d75a743
name: sniffer_started
description: Such a tool can read passwords off the network.
author: Detonator
level: medium
tags: [attack.credential-access, attack.discovery, attack.t1040]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/tcpdump, /tshark, /dumpcap, /ngrep, /dsniff, /tcpflow]
    - Image|endswith: [/ip, /ifconfig]
      CommandLine|re: ' promisc( on)?$'
  filter_asking:
    CommandLine|contains: ['--help', '--version']
  condition: selection and not filter_asking
---
title: Starts a tool that records keystrokes
id: 1dba5de8-1ab1-5f09-96d1-1b47fd0d9c40
name: keys_logged
description: It can read every password that is typed.
author: Detonator
level: medium
tags: [attack.credential-access, attack.collection, attack.t1056.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/logkeys, /showkey, /evtest]
    - Image|endswith: /xinput
      CommandLine|re: ' test'
    - Image|endswith: /strace
      CommandLine|re: '-p ?\d+.*\b(read|write)\b|\b(read|write)\b.*-p ?\d+'
  condition: selection
---
title: Has logins record what is typed
id: 0e2d1506-c751-5005-b4e6-5d92ecb77649
name: commands_logged
description: A start-up or PAM file now logs every command or keystroke.
author: Detonator
level: medium
tags: [attack.credential-access, attack.collection, attack.t1056.001]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    - TargetFilename: /etc/pam.d/*
      Added|contains: pam_tty_audit
    - TargetFilename: ['*bashrc', '*profile', /etc/profile.d/*]
      Added|re: '(?m)^\s*((export\s+)?PROMPT_COMMAND=.*(logger|curl|>>)|trap\s.*(logger|curl|>>).*DEBUG|(exec\s+)?script\s)'
  condition: selection
---
title: Shows a dialogue that asks for a password
id: b68aa41b-23de-5558-9aed-8ecc9ea4a6fa
name: password_prompt_shown
description: A prompt of its own can imitate the real one.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1056.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/zenity, /yad, /kdialog, /whiptail, /dialog]
    CommandLine|re: '--(password|hide-text)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Makes a site's page save the passwords that it is given
id: 3b66a613-56df-5e8a-bd9c-e3d5dcf3285e
name: login_page_changed
description: The new code writes or sends a posted password.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1056.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/var/www/*, /srv/*, /usr/share/nginx/*]
    Added|re: '(?i)(file_put_contents|fwrite|fetch|sendBeacon|error_log)\s*\([^\n]{0,200}(POST\[.pass|password.?\)?\.value)'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Lets any password through PAM, or hands passwords to a program
id: 18eaf7a4-33ef-511a-afeb-dd3798e01210
name: pam_back_door
description: A new line or a replaced module defeats or spies on every login.
author: Detonator
level: high
tags: [attack.credential-access, attack.persistence, attack.t1556.003, attack.t1056.004]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    - TargetFilename: /etc/pam.d/*
      Added|re: '(?m)^\s*auth\s+(sufficient\s+pam_(permit|succeed_if)|.*pam_exec.*expose_authtok)'
    - TargetFilename: /usr/lib/*security/pam_unix.so
  filter_package:
    Tool: package
  filter_updater:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Changes the settings of a second factor
id: 6d0c4e0b-a6ae-5683-8e94-a012e578e26a
name: second_factor_changed
description: These files decide whether a login needs a code or a key.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.credential-access, attack.t1556.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: ['*/.google_authenticator', /etc/duo/*, /etc/u2f_mappings, '*/.config/Yubico/u2f_keys',
      /etc/users.oath]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Forges ARP entries
id: 73106440-cd00-5242-8cf5-51b61084b731
name: arp_poisoned
description: That sends the traffic of others through this machine.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1557.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/arpspoof, /ettercap, /bettercap]
    - Image|endswith: /arping
      CommandLine|re: ' -\w*[UA]'
  condition: selection
---
title: Answers DHCP requests
id: 2a085d6a-76e5-5bd9-9308-5b3d8794e3c8
name: dhcp_served
description: A false server can name itself as everyone's gateway.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1557.003]
logsource:
  category: network_listen
detection:
  selection:
    SourcePort: 67
    Protocol: udp
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Starts a DHCP server
id: be4c940c-bab8-55c4-87eb-7c503ce90f4b
name: dhcp_server_started
description: A false server can name itself as everyone's gateway.
author: Detonator
level: low
tags: [attack.credential-access, attack.t1557.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /dnsmasq
      CommandLine|re: '--dhcp-(range|option)'
    - Image|endswith: [/udhcpd, /dhcpd, /yersinia]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Asks the metadata service for the machine's cloud credentials
id: 2c8bee7e-978f-5b41-b4b7-5a57d596a201
name: cloud_role_asked
description: They let their holder act as the machine.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.005]
logsource:
  category: proxy
detection:
  selection:
    c-uri|contains: [/meta-data/iam/security-credentials, /service-accounts/default/token,
      /metadata/identity/oauth2/token]
  condition: selection
---
title: Reads bait
id: 2d8fba40-4508-59ab-baf6-2fd47a942818
name: bait_read
logsource:
  product: linux
  category: file_access
detection:
  selection:
    Bait: [cloud, ssh, git, kubernetes, browser, wallet, registry, project, variable]
    Operation: read
    Targeted: true
    Tool: general
  condition: selection
---
title: Gathers credentials of several kinds
id: eff0508e-b7a6-5c5e-a65a-5598c5cbf518
name: credentials_harvested
description: It asked for three or more of the kinds of bait by name.
author: Detonator
level: high
tags: [attack.credential-access, attack.collection, attack.t1552.001, attack.t1119]
correlation:
  type: value_count
  rules: [bait_read]
  timespan: 1d
  condition:
    field: Bait
    gte: 3
