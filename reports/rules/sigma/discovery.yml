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
    - Image|endswith: [/uname, /lscpu, /hostnamectl, /lsb_release, /nproc, /free, /uptime, /dmidecode]
    - Image|endswith: [/hostname, /arch, /lshw, /lsmem, /getconf, /sysctl, /env, /printenv]
      CommandLine|re: '^\S+( -\w+)*$'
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
    - Image|endswith: [/whoami, /id, /who, /w, /last, /users, /lastlog]
    - Image|endswith: [/logname, /finger, /pinky, /loginctl, /lslogins]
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
    - Image|endswith: /id
      CommandLine|re: ' -\w*G'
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
    - Image|endswith: /ip
      CommandLine|re: '^\S+( -\w+)* (a|addr|address|r|route|l|link|rule)( (s|sh|show|list|get)\b.*)?$'
    - Image|endswith: [/nmcli, /resolvectl, /networkctl, /ethtool]
    - Image|endswith: /hostname
      CommandLine|re: ' -[iI]'
    - Image|endswith: [/iptables, /ip6tables, /iptables-save, /nft]
      CommandLine|re: ' (-\w*[LS]|list)\b|save$'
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
    - Image|endswith: [/ss, /netstat, /lsof]
    - Image|endswith: [/sockstat, /conntrack, /fuser]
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
    - Image|endswith: [/dpkg, /dpkg-query, /rpm, /apt]
      CommandLine|re: ' (-l|--list|-qa|--get-selections|list)\b'
    - Image|endswith: [/snap, /flatpak, /pip, /pip3, /npm, /gem, /yum, /dnf]
      CommandLine|re: ' (list|freeze|ls)\b'
    - Image|endswith: [/dpkg, /dpkg-query]
      CommandLine|re: ' (-s|--status|-W|--show)\b'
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
    - Image|endswith: [/systemctl, /service]
      CommandLine|contains: [list-units, list-unit-files, '--status-all']
    - Image|endswith: /systemctl
      CommandLine|re: ' (status|is-active|is-enabled|list-timers|show|--type\S*)( |$)|^\S+$'
    - Image|endswith: [/chkconfig, /initctl, /rc-status]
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
    TargetFilename|startswith: [/opt/CrowdStrike, /opt/sentinelone, /opt/carbonblack, /var/ossec, /usr/local/aegis,
      /usr/local/qcloud, /opt/microsoft/mdatp, /etc/falco, /opt/sophos, /etc/osquery, /opt/Elastic]
    Targeted: true
  condition: selection
---
title: Reads the list of known SSH hosts
id: e0270810-561d-5bc8-861c-097c5295987f
name: known_hosts_read
description: Worms take their next targets from these files.
author: Detonator
level: low
tags: [attack.discovery, attack.t1018]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/.ssh/known_hosts, /.ssh/config]
    Operation: [read, find]
    Targeted: true
  filter_client:
    Program|endswith: [/ssh, /ssh-keygen]
    Origin: image
  condition: selection and not filter_client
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
    Program|endswith: [/systemctl, /systemd*, /hostnamectl, /journalctl, /udevadm, /timedatectl, /loginctl, /ischroot]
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
    CommandLine|contains: [.doc, .xls, .pdf, .sql, .ppt]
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
    - Image|endswith: /passwd
      CommandLine|re: ' -S'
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
    Targeted: true
  condition: selection
---
title: Scans a range of addresses
id: 1c1bb3f3-347a-5324-a68d-0e4cf171c16f
name: address_scan
description: It tried one port on more than 50 addresses.
author: Detonator
level: medium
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
    Targeted: true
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
  rules: [system_information, user_identity, accounts_listed, groups_listed, processes_listed, network_configuration,
    connections_listed, software_listed, services_listed]
  timespan: 1d
  condition:
    gte: 5
  generate: true
---
title: Reads what system it is on
id: 3265646f-80eb-5e17-9082-29ede6db6c61
name: system_files_read
description: A file that names the system or its hardware was read.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1082]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/os-release, /usr/lib/os-release, /etc/*-release, /etc/debian_version, /etc/issue,
      /etc/hostname, /etc/machine-id, /proc/version, /proc/cpuinfo, /proc/meminfo, /proc/cmdline,
      /proc/sys/kernel/osrelease, /proc/sys/kernel/hostname]
    Targeted: true
    Tool: general
  condition: selection
---
title: Reads who has logged in
id: 6cf47047-6539-5183-bb07-8f4f48546a90
name: login_records_read
description: The records of logins were read directly.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1033]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/run/utmp, /var/run/utmp, /var/log/wtmp*, /var/log/lastlog, /proc/*/loginuid]
    Targeted: true
    Operation: [read, find]
    Tool: general
  condition: selection
---
title: Reads the list of accounts
id: c0de693c-e965-568b-9252-ef645ad39ef7
name: account_file_read
description: A program that is no account tool read the accounts, or listed the home folders.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1087.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    - TargetFilename: [/etc/passwd, /etc/sudoers, /etc/subuid]
      Targeted: true
      Operation: read
      Tool: general
    - TargetFilename: /home
      Targeted: true
      Operation: list
      Tool: [general, lister]
  filter_lookups:
    Tool: [shell, downloader]
    TargetFilename: /etc/passwd
  condition: selection and not filter_lookups
---
title: Reads the list of groups
id: 437d0855-6e01-534d-b493-625c6504f13e
name: group_file_read
description: A program that is no account tool read the groups.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1069.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/group, /etc/gshadow]
    Targeted: true
    Operation: read
    Tool: general
  condition: selection
---
title: Lists the accounts of a domain
id: c422995e-40b2-5e10-80c0-c041ede610bc
name: domain_accounts_listed
description: A directory service was asked for its users.
author: Detonator
level: low
tags: [attack.discovery, attack.t1087.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /ldapsearch
      CommandLine|re: '(?i)user|person|sAMAccount|posixAccount'
    - Image|endswith: /wbinfo
      CommandLine|re: ' -u'
    - Image|endswith: /net
      CommandLine|re: ' (ads|rpc) user'
    - Image|endswith: /ipa
      CommandLine|re: user-find
  condition: selection
---
title: Lists the groups of a domain
id: b2b302d8-2522-5016-8e71-afafcc1d268e
name: domain_groups_listed
description: A directory service was asked for its groups.
author: Detonator
level: low
tags: [attack.discovery, attack.t1069.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /ldapsearch
      CommandLine|re: '(?i)group|memberOf'
    - Image|endswith: /wbinfo
      CommandLine|re: ' -g'
    - Image|endswith: /net
      CommandLine|re: ' (ads|rpc) group'
    - Image|endswith: /ipa
      CommandLine|re: group-find
  condition: selection
---
title: Reads the table of processes
id: ac5ed7fc-6865-581f-9dc2-7f0111f76ded
name: process_table_read
description: It went through /proc itself.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1057]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: /proc
    Targeted: true
    Operation: list
    Tool: [general, lister]
  condition: selection
---
title: Reads the files that describe the network
id: 95f1dc33-b2fb-5a94-b89b-dd7a7f649635
name: network_files_read
description: It read interfaces, routes or resolvers from their files.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1016]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    - TargetFilename: [/proc/*net/route, /proc/*net/dev, /proc/*net/fib_trie, /proc/*net/if_inet6, /sys/class/net,
        /sys/devices/*/net/*/address, /etc/network/interfaces, /etc/netplan*]
      Targeted: true
      Tool: [general, lister]
    - TargetFilename: /etc/resolv.conf
      Targeted: true
      Program|endswith: [/cat, /grep, /awk, /mawk, /sed, /head, /tail, /cp]
  condition: selection
---
title: Reads the table of sockets
id: 0fa2ae91-0f1b-5a22-9a35-fe17dfe135d1
name: socket_table_read
description: It read the open connections from /proc.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1049]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/proc/*net/tcp, /proc/*net/tcp6, /proc/*net/udp, /proc/*net/udp6, /proc/*net/unix,
      /proc/*net/nf_conntrack]
    Targeted: true
    Operation: [read, find]
    Tool: general
  condition: selection
---
title: Checks whether a host can be reached
id: d2c56e6f-0051-54d2-91bc-64b3160d24cc
name: internet_checked
description: It used ping or traced a route.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1016.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ping, /ping6, /traceroute, /tracepath, /mtr]
  condition: selection
---
title: Lists Wi-Fi networks
id: e0cd0c3d-2df0-568d-9695-a8f2990fb731
name: wifi_listed
description: A tool was asked for wireless networks.
author: Detonator
level: low
tags: [attack.discovery, attack.t1016.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/iw, /iwlist, /iwconfig, /iwgetid, /wpa_cli, /iwctl]
    - Image|endswith: /nmcli
      CommandLine|re: '\bwifi\b'
  condition: selection
---
title: Reads the saved Wi-Fi networks
id: 6f4c93e7-70c4-5f3d-b54f-99aed31d2d1d
name: wifi_files_read
description: These files hold their names and keys.
author: Detonator
level: low
tags: [attack.discovery, attack.t1016.002]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/NetworkManager/system-connections*, /etc/wpa_supplicant*, /var/lib/iwd*,
      /proc/*net/wireless]
    Targeted: true
    Tool: [general, lister]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Lists the neighbouring hosts
id: da147efc-7590-52b7-9d39-54e9fa60e9ba
name: neighbours_listed
description: A tool was asked which hosts are near.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1018]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/arp, /arp-scan, /fping, /nbtscan, /netdiscover, /avahi-browse]
    - Image|endswith: /ip
      CommandLine|re: ' (n|neigh|neighbou?r)\b'
    - Image|endswith: /nmap
      CommandLine|re: ' -s[nP]'
    - Image|endswith: /getent
      CommandLine|re: ' hosts$'
  condition: selection
---
title: Reads the files that name other hosts
id: d6a5ed1e-cd35-545c-b646-a4bbdac61626
name: host_files_read
description: It read the hosts file or the ARP table as text.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1018]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    - TargetFilename: [/proc/*net/arp, /etc/hosts.equiv, /etc/ansible/hosts]
      Targeted: true
      Operation: [read, find]
      Tool: general
    - TargetFilename: /etc/hosts
      Targeted: true
      Operation: read
      Program|endswith: [/cat, /grep, /awk, /mawk, /sed, /head, /tail, /cut]
  condition: selection
---
title: Lists files and folders
id: a9c07fcf-a5c6-5312-a680-2c14fc86508e
name: files_listed
description: A tool that lists files was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1083]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ls, /find, /locate, /tree, /dir]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Lists the folders of users or of the system
id: a75caabd-fffb-5b5f-899f-3e4a269a73cf
name: folders_listed
description: Its own code went through a folder that is not its own.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1083]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/, /etc, /root, /root/*, /home/*, /var/www*, /srv*, /opt, /mnt]
    Operation: list
    Tool: general
  condition: selection
---
title: Reads which services are installed
id: dc003394-c2ed-5f92-b261-6c8608f6f760
name: service_files_read
description: It listed the folders of units or init scripts.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1007]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/init.d, /etc/systemd/system, /usr/lib/systemd/system, /etc/systemd/system/*.wants]
    Targeted: true
    Operation: list
    Tool: [general, lister]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Reads the list of installed packages
id: b2dd36af-d4f4-5787-8fc4-79be66251105
name: package_database_read
description: It read the package manager's database itself.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1518]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/var/lib/dpkg/status, /var/lib/rpm*, /lib/apk/db/installed]
    Targeted: true
    Tool: general
  condition: selection
---
title: Asks whether security software is running
id: ab1ef29a-2e0c-5660-b9a4-6dd4b251b52e
name: security_software_listed
description: A list of processes or services was searched for a security product.
author: Detonator
level: low
tags: [attack.discovery, attack.t1518.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/grep, /egrep, /pgrep, /pidof]
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon|cbdaemon|cbagent|sentinel|elastic-(agent|endpoint)|auditbeat|filebeat|splunk|tetragon|crowdsec|suricata|snort|sophos|qualys)'
    - Image|endswith: [/systemctl, /service]
      CommandLine|re: '\b(status|is-active|is-enabled)\b'
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon|cbdaemon|cbagent|sentinel|elastic-(agent|endpoint)|auditbeat|filebeat|splunk|tetragon|crowdsec|suricata|snort|sophos|qualys)'
    - Image|endswith: [/getenforce, /sestatus, /aa-status]
    - Image|endswith: /auditctl
      CommandLine|re: ' -[ls]$'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Asks whether backup software is running
id: 8660b30d-2d4b-5980-b1e2-7174a0fe2b40
name: backup_software_listed
description: A list of processes, services or packages was searched for a backup product.
author: Detonator
level: low
tags: [attack.discovery, attack.t1518.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/grep, /egrep, /pgrep, /pidof, /systemctl, /which, /dpkg]
    CommandLine|re|i: 'veeam|bacula|bareos|restic|\bborg|duplicity|acronis|commvault|rsnapshot|timeshift'
  condition: selection
---
title: Looks for the folders of backup software
id: 808f38ac-3f5f-51e4-8c43-7eab5f50892f
name: backup_software_search
description: It looked where a backup product keeps its settings.
author: Detonator
level: low
tags: [attack.discovery, attack.t1518.002]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/veeam*, /opt/veeam*, /etc/bacula*, /etc/bareos*, /opt/commvault*, /etc/rsnapshot.conf,
      /etc/borgmatic*]
    Targeted: true
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Reads the files of the password policy
id: 317bf7e8-473c-5cde-903f-94f302f5b5a4
name: password_policy_files_read
description: They say how long and how old a password may be.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1201]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/login.defs, /etc/security/pwquality.conf, /etc/security/faillock.conf,
      /etc/pam.d/common-password, /etc/pam.d/system-auth]
    Targeted: true
    Operation: [read, find]
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Reads the logs
id: 7efc6a4e-9ad9-5969-a95d-f271732610f7
name: logs_read
description: A file in /var/log was read by a general tool or by the sample's code.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1654]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: /var/log/*
    Targeted: true
    Operation: [read, find]
    Tool: general
  filter_own:
    Existed: false
    Succeeded: true
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Reads the system's journal
id: 26363716-abb7-5d84-b995-137dbca1d031
name: journal_read
description: A tool that shows the system's messages was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1654]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/journalctl, /dmesg, /ausearch, /aureport, /lastb]
  condition: selection
---
title: Lists the open windows
id: 50e4e08a-baed-51eb-b968-f0a393acf30f
name: windows_listed
description: A tool asked the display for its windows.
author: Detonator
level: low
tags: [attack.discovery, attack.t1010]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/wmctrl, /xwininfo, /xlsclients, /xprop]
    - Image|endswith: /xdotool
      CommandLine|re: ' (search|get)'
  condition: selection
---
title: Lists the attached devices
id: f90f6972-6016-5be6-99bc-c9b210456c40
name: devices_listed
description: A tool that lists USB, PCI or other devices was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1120]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/lsusb, /lspci, /usb-devices, /lpstat, /hwinfo, /lsscsi, /xinput]
  condition: selection
---
title: Reads which devices are attached
id: b066bc05-2468-5ed1-8b9d-f99ef12e687e
name: device_files_read
description: It listed a bus in /sys or /proc.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1120]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/sys/bus/usb*, /sys/bus/pci/devices, /proc/bus/*, /dev/bus/usb*]
    Targeted: true
    Tool: [general, lister]
  condition: selection
---
title: Asks for the date or the time zone
id: ebb70a50-73b2-5257-906a-8d4438cdb1e1
name: time_read
description: A tool that shows the clock was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1124]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/date, /timedatectl, /hwclock, /zdump, /ntpq, /chronyc]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Reads the time zone
id: d06f939f-f1cd-525e-93da-4074b1f27e61
name: time_zone_read
description: The time zone tells roughly where a machine is.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1124, attack.t1614]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: /etc/timezone
    Targeted: true
    Operation: [read, find]
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Asks for the system's language
id: 7248e78a-ead0-5020-a560-230f627d737b
name: language_asked
description: A tool that shows the locale or the keyboard was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1614.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/locale, /localectl, /setxkbmap]
    - Image|endswith: /printenv
      CommandLine|re: ' (LANG|LC_)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Reads the system's language
id: b804d8ee-0bd4-52ec-a3f1-15f370f1c3ca
name: language_read
description: It read the file that sets the locale or the keyboard.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1614.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/default/locale, /etc/locale.conf, /etc/default/keyboard, /etc/vconsole.conf]
    Targeted: true
    Operation: [read, find]
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Lists network shares
id: 9bed7550-4dee-5596-a1ce-cec2d5fec5f5
name: shares_listed
description: A tool asked for NFS or SMB shares.
author: Detonator
level: low
tags: [attack.discovery, attack.t1135]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/showmount, /smbtree, /smbstatus, /exportfs]
    - Image|endswith: /smbclient
      CommandLine|re: ' -\w*L'
    - Image|endswith: [/df, /mount, /findmnt]
      CommandLine|re: ' -\w*t ?(nfs|cifs)'
  condition: selection
---
title: Reads which folders are shared
id: 6adc7fb2-4cc7-5285-9e81-e5e4f1b98b01
name: share_files_read
description: It read the NFS or Samba server's settings.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1135]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/etc/exports, /etc/samba/smb.conf]
    Targeted: true
    Operation: [read, find]
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Looks for a browser's history or bookmarks
id: 453d983c-04e1-540c-9169-9d4b7624f975
name: browser_data_read
description: They tell about the user and the internal sites.
author: Detonator
level: low
tags: [attack.discovery, attack.t1217]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: ['*/places.sqlite', '*/Default/History', '*/Default/Bookmarks', '*/.mozilla/firefox',
      '*/.mozilla/firefox/profiles.ini', '*/.config/google-chrome', '*/.config/chromium']
    Targeted: true
  condition: selection
---
title: Lists the kernel modules
id: b6a71198-ab24-5940-acaa-a076e62dab84
name: drivers_listed
description: A tool that shows drivers was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1652]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/lsmod, /modinfo]
  condition: selection
---
title: Reads which kernel modules there are
id: adf680eb-3021-5560-b5cf-20c8c72159d0
name: driver_files_read
description: It read the list in /proc, /sys or /lib/modules.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1652]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/proc/modules, /sys/module, /usr/lib/modules, /lib/modules]
    Targeted: true
    Tool: [general, lister]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Lists virtual machines
id: cb613f26-5959-5fa3-a918-1220f6b96a50
name: virtual_machines_listed
description: A hypervisor was asked for its guests.
author: Detonator
level: low
tags: [attack.discovery, attack.t1673]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/virsh, /VBoxManage, /vmrun, /qm, /esxcli, /xl, /lxc]
      CommandLine|re: ' list\b'
    - Image|endswith: /vim-cmd
      CommandLine|re: getallvms
  condition: selection
---
title: Lists the disks
id: bf913793-5d9c-5e52-a3fa-d870079c2f64
name: storage_listed
description: A tool that shows disks or mounts was started.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1680]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/df, /lsblk, /blkid, /findmnt, /lvs, /pvs, /vgs]
    - Image|endswith: [/fdisk, /parted]
      CommandLine|re: ' -l'
    - Image|endswith: /mount
      CommandLine|re: '^\S+$'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Reads which disks there are
id: 300fad0f-05f5-5811-bb02-ce891f3aef92
name: storage_files_read
description: It read the partitions or the mounts from a file.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1680]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/proc/partitions, /etc/fstab, /sys/block]
    Targeted: true
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Starts a port scan
id: 0f870b3d-6f52-5f88-9948-a9a4a8eda9b1
name: scanner_started
description: A tool was told to try ports.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1046]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/nc, /ncat, /netcat, /nc.traditional]
    CommandLine|re: ' -\w*z\w* .*\d+-\d+'
  condition: selection
---
title: Tries a port
id: 3f84118b-2346-54bc-8ae8-6c0dd7cadbb9
name: ports_probed
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    BytesSent: 0
  condition: selection
---
title: Tries several ports of one host
id: d8403e02-5123-505e-b605-ab5ede5d2ade
name: several_ports_probed
description: It connected to each, and sent nothing.
author: Detonator
level: low
tags: [attack.discovery, attack.t1046]
correlation:
  type: value_count
  rules: [ports_probed]
  group-by: [DestinationIp]
  timespan: 1m
  condition:
    field: DestinationPort
    gte: 5
---
title: Asks a service where the machine is
id: 9d910d78-a731-5b5c-ade2-65de902b0620
name: location_asked
description: Such services give the country of an address.
author: Detonator
level: low
tags: [attack.discovery, attack.t1614]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|contains: [ipinfo.io, ip-api.com, ipapi.co, ipwho.is, freegeoip., geoplugin.net]
  condition: selection
