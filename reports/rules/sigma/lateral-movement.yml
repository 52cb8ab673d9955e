# Reaching other hosts.
title: Connects over SSH without checking the host key
id: b981b724-9751-5c7b-bbb5-5ec5a74ca3dd
name: unattended_ssh
description: Worms turn off the check of host keys, as some deployment scripts do.
author: Detonator
level: low
tags: [attack.lateral-movement, attack.t1021.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ssh, /scp, /sshpass]
    CommandLine|contains: [StrictHostKeyChecking=no, StrictHostKeyChecking no]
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
  filter_named:
    DestinationHostname|exists: true
  condition: selection and not 1 of filter_*
---
title: Connects to the login ports of many hosts
id: 3bdeb790-323f-51b3-8acc-63ef4cbeabdb
name: spreading
description: This is how worms look for their next machine.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.credential-access, attack.t1021.004, attack.t1110.003]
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
tags: [attack.initial-access, attack.lateral-movement, attack.t1190, attack.t1210]
logsource:
  category: proxy
detection:
  selection:
    c-uri-query|re|i: '(;|%3B|`|%60|\$\(|%24%28|\||%7C)(\+|%20)*(wget|curl|chmod|busybox|cd)(\+|%20|\$\{IFS)|\$\{jndi:'
  condition: selection
---
title: Connects to another host over SSH
id: 43ecf582-76a6-5289-ade6-2a462e9d4e36
name: ssh_used
description: It called port 22.
author: Detonator
level: informational
tags: [attack.lateral-movement, attack.t1021.004]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    DestinationPort: 22
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Connects to a VNC server
id: c7d087d2-cdc5-5c84-a658-cffe94645a2d
name: vnc_used
description: It called a port of VNC.
author: Detonator
level: low
tags: [attack.lateral-movement, attack.t1021.005]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    DestinationPort: [5900, 5901, 5902]
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Starts a VNC viewer or server
id: 0f6cc996-9264-5201-89f7-37113c592dac
name: vnc_tool
description: VNC gives a view of a desktop, and control of it.
author: Detonator
level: low
tags: [attack.lateral-movement, attack.t1021.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/vncviewer, /xtigervncviewer, /x11vnc, /vncserver]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Looks for or uses another's SSH agent
id: 8ca19ed4-6002-5fba-bfbb-22d8f3b43504
name: ssh_session_hijacked
description: Its socket lets anyone log in with the loaded keys.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1563.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/find, /ls]
      CommandLine|re: '/tmp/ssh-|agent\.\\?\*'
    - Image|endswith: /ssh
      CommandLine|re: ' -S ?/'
    - Image|endswith: /grep
      CommandLine|re: SSH_AUTH_SOCK.*/proc
  condition: selection
---
title: Points SSH at an agent that it did not start
id: 0d13cf87-875a-5806-a324-08834b5e90ae
name: agent_socket_chosen
description: Its socket lets anyone log in with the loaded keys.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1563.001]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^export .*SSH_AUTH_SOCK=/tmp/ssh-'
  condition: selection
---
title: Starts a tool that runs commands on many hosts
id: a2c4b4e6-de49-559d-863d-1982f806c778
name: deployment_tool
description: Whoever controls it controls them all.
author: Detonator
level: informational
tags: [attack.lateral-movement, attack.execution, attack.t1072]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/ansible, /ansible-playbook, /salt, /salt-ssh, /knife, /pssh, /parallel-ssh, /pdsh, /clush]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Puts a program in a shared folder
id: c5aa5329-befd-5d6a-aa31-c37ee77e2f00
name: shared_program_planted
description: Others who open the share may run it.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1080]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/srv/samba/*, /srv/nfs/*, /srv/share*, /mnt/share*, /mnt/nfs*, /export/*]
    FileType|contains: [ELF, script]
  condition: selection
---
title: Logs in with a ticket or a hash in place of a password
id: 489e3289-1ad2-5ff6-8fd5-cb007df661c5
name: ticket_reused
description: Such material is usually stolen.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1550]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - CommandLine|contains: [' --pw-nt-hash', ' -hashes ', ' /pth:']
    - CommandLine|contains: KRB5CCNAME=/tmp/
  condition: selection
---
title: Acts as another local account
id: b44e4e28-98fa-553d-843b-1f1c63903bfc
name: account_switched
description: It used su, sudo or runuser to become a named user.
author: Detonator
level: informational
tags: [attack.persistence, attack.privilege-escalation, attack.t1078.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/su, /runuser]
    - Image|endswith: /sudo
      CommandLine|re: ' (-u|--user)\b'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Logs in with a maker's default password
id: 8801834f-6eac-527d-90d3-2d384d13d784
name: default_login
description: The pair is one that devices are shipped with.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1078.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/curl, /wget, /sshpass]
    CommandLine|re: '\b(admin:(admin|password|1234)|root:(root|toor)|pi:raspberry|ubnt:ubnt)\b|-p ?(raspberry|toor|ubnt|admin) '
  condition: selection
---
title: Logs in with an account of a domain
id: 7611081e-d9df-524f-a1ad-374ef3a847ce
name: domain_login
description: A ticket was asked for, or a domain account was named.
author: Detonator
level: informational
tags: [attack.initial-access, attack.t1078.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /kinit
    - Image|endswith: [/smbclient, /rpcclient]
      CommandLine|re: ' -U ?\S+[\\/@]'
    - Image|endswith: [/ldapwhoami, /ldapsearch]
      CommandLine|re: ' -D '
  condition: selection
