# Learning about the machine and its network. Ordinary programs do most of this too.
title: Collects operating system information
id: d2d9ce87-5305-564d-976e-299b41fbbae3
name: system_information
description: It asked for the kernel, the distribution or the hardware.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1082]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/uname, /lscpu, /hostnamectl, /lsb_release, /nproc, /free, /uptime, /dmidecode]
  condition: selection
---
title: Checks the current user and who is logged in
id: 015046da-5367-5a0f-9528-daf71ec8ebba
name: user_identity
description: It ran one of the commands that name users.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1033]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/whoami, /id, /who, /w, /last, /users, /lastlog]
  condition: selection
---
title: Lists the local accounts
id: a300f9a1-20f9-51e2-be86-5e6a498de014
name: accounts_listed
description: It printed or searched the list of users.
author: Detonator
level: low
tags: [attack.discovery, attack.t1087.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/cat, /grep, /cut, /awk, /mawk, /head, /tail]
      CommandLine|contains: /etc/passwd
    - Image|endswith: /getent
      CommandLine|re: 'passwd$'
  condition: selection
---
title: Lists the local groups
id: 9dbc6a9e-6304-5ee9-92b9-5ba6b258cb3c
name: groups_listed
description: It printed or searched the list of groups.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1069.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/cat, /grep, /cut, /awk, /mawk]
      CommandLine|contains: /etc/group
    - Image|endswith: /getent
      CommandLine|contains: ' group'
    - Image|endswith: /groups
  condition: selection
---
title: Lists the running processes
id: 1705e1c4-14e1-5006-bb7d-a2aaeeafa52d
name: processes_listed
description: It ran one of the commands that list processes.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1057]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ps, /top, /pgrep, /pidof, /pstree]
  condition: selection
---
title: Reads the network configuration
id: c3b4214f-ce8c-5159-a909-26a316fa2a2b
name: network_configuration
description: It asked for addresses, routes or neighbours.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1016]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/ifconfig, /route, /arp]
    - Image|endswith: /ip
      CommandLine|re: ' (a|addr|address|r|route|n|neigh|l|link)( (show|list).*)?$'
  condition: selection
---
title: Lists open connections
id: af39f9ed-655f-597e-acfb-c2b41ed59e1b
name: connections_listed
description: It asked which ports are in use, and by whom.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1049]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ss, /netstat, /lsof]
  condition: selection
---
title: Looks up its public IP address
id: 98c98bcc-1f4a-514b-92e8-581ec2fbba83
name: public_address
description: Bots do this to report where they are.
author: Detonator
level: low
tags: [attack.discovery, attack.t1016.001]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|contains: [ipify.org, icanhazip.com, ifconfig.me, ifconfig.co, ident.me, ipinfo.io, ip-api.com,
      checkip.amazonaws.com, ipecho.net, myexternalip.com]
  condition: selection
---
title: Lists the installed packages
id: 728d5865-bf12-5ab4-96f9-6516e10840d7
name: software_listed
description: It asked the package manager what is there.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1518]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/dpkg, /dpkg-query, /rpm, /apt]
    CommandLine|re: ' (-l|--list|-qa|--get-selections|list)\b'
  condition: selection
---
title: Lists the services
id: c6615e05-4090-546c-ac53-81f84d316694
name: services_listed
description: It asked which services there are.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1007]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/systemctl, /service]
    CommandLine|contains: [list-units, list-unit-files, '--status-all']
  condition: selection
---
title: Looks for security software
id: 871a4010-c4cf-5bbd-818e-13ecd951b921
name: security_software_search
description: It looked for the files of an agent that would notice it.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1518.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|startswith: [/opt/CrowdStrike, /opt/sentinelone, /opt/carbonblack, /var/ossec,
      /usr/local/aegis, /usr/local/qcloud, /opt/microsoft/mdatp, /etc/falco, /opt/sophos, /etc/osquery,
      /opt/Elastic]
    Swept: 0
  condition: selection
---
title: Reads the list of known SSH hosts
id: e0270810-561d-5bc8-861c-097c5295987f
name: known_hosts_read
description: Worms take their next targets from these files.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1018]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/.ssh/known_hosts, /.ssh/config]
    Operation: [read, find]
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen]
    Origin: image
  filter_backup:
    Swept|gte: 1
  condition: selection and not 1 of filter_*
---
title: Checks whether it is in a container
id: d87ee59a-0c53-560f-8da0-75fba5504746
name: container_check
description: It looked for the marks of Docker or Podman.
author: Detonator
level: low
tags: [attack.discovery, attack.t1613]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/.dockerenv, /run/.containerenv]
  filter_system:
    Program|endswith: [/systemctl, /systemd*, /hostnamectl, /journalctl, /udevadm, /timedatectl, /loginctl,
      /ischroot]
    Origin: image
  condition: selection and not filter_system
---
title: Searches for places that it can write to
id: db65113b-188b-5b05-ad35-26fc50355ebb
name: writable_search
description: Droppers and scripts that look for a way to root both do this.
author: Detonator
level: low
tags: [attack.discovery, attack.t1083]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /find
    CommandLine|re: '-writable|-perm\s+[-/](0?002|o[+=]w|0?222)'
  condition: selection
---
title: Searches for documents
id: 07371827-c3fd-5e8e-84dd-0c2c71260e07
name: documents_search
description: A search looked for office files or databases.
author: Detonator
level: low
tags: [attack.collection, attack.discovery, attack.t1119, attack.t1083]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /find
    CommandLine|contains: ['.doc', '.xls', '.pdf', '.sql', '.ppt']
  condition: selection
---
title: Reads the password policy
id: e1d32dae-d40d-5fe1-809e-190662e31350
name: password_policy_read
description: It asked how passwords age or must look.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1201]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /chage
      CommandLine|contains: ' -l'
    - CommandLine|contains: [/etc/login.defs, pwquality.conf]
  condition: selection
---
title: Reads the login logs
id: 67341c47-fa2f-5b0f-a3ec-a251a3df0235
name: login_logs_read
description: They name users and the hosts that they come from.
author: Detonator
level: low
tags: [attack.discovery, attack.t1654]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|startswith: [/var/log/auth.log, /var/log/secure]
    Operation: [read, find]
    Swept: 0
  condition: selection
---
title: Scans a range of addresses
id: 1c1bb3f3-347a-5324-a68d-0e4cf171c16f
name: address_scan
description: It tried one port on more than 50 addresses.
author: Detonator
level: high
tags: [attack.discovery, attack.reconnaissance, attack.t1046, attack.t1595.001]
logsource:
  category: network_scan
detection:
  selection:
    DestinationIp|exists: false
  condition: selection
---
title: Scans the ports of a host
id: 4fd91592-ff31-5359-a246-6faba05b491c
name: port_scan
description: It tried more than 50 ports on one address.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1046]
logsource:
  category: network_scan
detection:
  selection:
    DestinationIp|exists: true
  condition: selection
---
title: Runs or looks for a network scanner
id: e3a0d97e-8a14-5648-83e6-b50a35130d85
name: scanner_wanted
description: It wanted a program whose only use is to scan.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1046]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/bin/nmap, /bin/masscan, /bin/zmap, /bin/zgrab, /bin/pnscan]
    Swept: 0
  condition: selection
---
title: Collects many kinds of system information
id: bb715dd1-f00c-597a-8a96-f17b75d75805
name: survey
description: It ran at least five kinds of discovery.
author: Detonator
level: low
tags: [attack.discovery, attack.t1082]
correlation:
  type: temporal
  rules: [system_information, user_identity, accounts_listed, groups_listed, processes_listed,
    network_configuration, connections_listed, software_listed, services_listed]
  timespan: 1d
  condition:
    gte: 5
  generate: true
