# Talking to an operator.
title: Starts a shell that is connected to a network socket
id: 4c8289c8-ba41-5628-9e78-c0b18c74de61
name: socket_shell
description: A network socket was made a shell's input.
author: Detonator
level: critical
tags: [attack.command-and-control, attack.execution, attack.t1059.004, attack.t1095]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/sh, /dash, /bash, /zsh, /ksh, /ash]
    StandardInput: socket
    CommandLine|re: '^\S+( -[^c\s]*)*$'
  condition: selection
---
title: Relays a shell over the network
id: d37f4b38-3567-5233-9329-e560b5d361b5
name: relayed_shell
description: A network tool was told to run a shell, or code that joins a socket to one was given to an
  interpreter.
author: Detonator
level: high
tags: [attack.command-and-control, attack.execution, attack.t1059.004, attack.t1095]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/nc, /ncat, /netcat, /nc.traditional, /socat]
      CommandLine|re|i: '( -\w*[ec] *|exec:|system:)\S*sh\b'
    - Image|endswith: [/python*, /perl, /php, /ruby]
      CommandLine|re|i: '(?s)(socket|fsockopen).*(dup2|pty\.spawn|STDIN|/bin/(ba)?sh)'
  condition: selection
---
title: Starts an interactive shell on a pipe
name: interactive_shell
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/sh, /dash, /bash, /zsh, /ksh, /ash]
    StandardInput: pipe
    CommandLine|re: '^\S+ -\w*i$'
  condition: selection
---
title: Starts a network relay
name: relay_started
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/nc, /ncat, /netcat, /telnet, /openssl, /socat]
  condition: selection
---
title: Builds a reverse shell from named pipes and a network tool
id: 0e4b7346-585e-55c0-ba9a-757edc917c26
name: fifo_shell
description: This is a reverse shell for systems whose netcat cannot run programs.
author: Detonator
level: high
tags: [attack.command-and-control, attack.execution, attack.t1059.004, attack.t1095]
correlation:
  type: temporal
  rules: [interactive_shell, relay_started]
  group-by: [ParentProcessGuid]
  timespan: 5s
---
title: Connects to another host
name: own_connection
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  filter_clients:
    Program|endswith: [/ssh, /sshd]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Starts a shell with no script or command
name: bare_shell
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/sh, /dash, /bash, /zsh, /ksh, /ash]
    CommandLine|re: '^\S+( -[il]+)*$'
  condition: selection
---
title: Connects out and then starts an interactive shell
id: 879d8fee-5e4b-57eb-aab9-eb356a58e277
name: connects_then_shell
description: A program that relays between a socket and a terminal gives a shell without ever handing it the
  socket.
author: Detonator
level: high
tags: [attack.command-and-control, attack.execution, attack.t1059.004, attack.t1095]
correlation:
  type: temporal_ordered
  rules: [own_connection, bare_shell]
  aliases:
    process:
      own_connection: ProcessGuid
      bare_shell: ParentProcessGuid
  group-by: [process]
  timespan: 1m
---
title: Opens a connection from the shell itself
id: 783b0bbf-4333-5fb1-8ff5-2dbf3d3d407b
name: shell_connects
description: bash's /dev/tcp needs no network tool, so few things but back doors and port checks use it.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1095]
logsource:
  category: network_connection
detection:
  selection:
    Image|endswith: /bash
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  filter_names:
    DestinationPort: 53
  condition: selection and not 1 of filter_*
---
title: Listens for connections from outside
id: dcbf6c2e-2f55-5e6c-ba6c-b38113bfee51
name: listens
description: It opened a port on every address.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1571]
logsource:
  category: network_listen
detection:
  selection:
    SourceIp: ['0.0.0.0', '::']
    Protocol: tcp
  condition: selection
---
title: Connects to a port that is commonly used by backdoors
id: 23a0a5cb-e51c-527f-a708-7f7e2b52502b
name: back_door_port
description: These are the defaults of common attack tools.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1571]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    DestinationPort: [1337, 4444, 4445, 6666, 12345, 31337, 48101]
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Sends an unknown protocol to an IP address with no DNS name
id: 30ca0152-cf54-51fb-b13d-54f79fe784be
name: unknown_protocol
description: The bytes are of no common protocol, and no name was looked up.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1095]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    Service: null
    DestinationHostname: null
    BytesSent|gt: 0
  condition: selection
---
title: Makes a request
name: repeated_request
logsource:
  category: proxy
detection:
  selection:
    cs-method|exists: true
  filter_packages:
    Image|startswith: /usr/lib/apt/
  condition: selection and not filter_packages
---
title: Connects without HTTP or TLS
name: bare_connection
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  filter_web:
    Service: [http, tls, ftp-data]
  filter_retries:
    Program|endswith: [/curl, /wget]
    Origin: image
  filter_packages:
    Image|startswith: /usr/lib/apt/
  condition: selection and not 1 of filter_*
---
title: Requests the same URL repeatedly (beaconing)
id: 00d9d420-0892-597d-a8b0-cf02526b85a7
name: http_beacon
description: Implants poll for their orders. So do health checks.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1071.001]
correlation:
  type: event_count
  rules: [repeated_request]
  group-by: [c-uri]
  timespan: 1d
  condition:
    gte: 5
---
title: Connects to the same port repeatedly (beaconing)
id: c691185a-7809-5c84-8f19-ab1eb3f9cead
name: tcp_beacon
description: Bots reconnect until their server answers.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1095]
correlation:
  type: event_count
  rules: [bare_connection]
  group-by: [DestinationIp, DestinationPort]
  timespan: 1d
  condition:
    gte: 5
---
title: Connects to an IRC server
id: 9bcd0fb1-763d-50fb-bec0-cd542fcc7880
name: irc
description: Outside chat programs, IRC is how old and small botnets take orders.
author: Detonator
level: high
tags: [attack.command-and-control, attack.t1071]
logsource:
  category: network_connection
detection:
  selection:
    Service: irc
  condition: selection
---
title: Downloads a file from an IP address with no DNS name
id: b67e58bc-465a-542e-9fef-822547845b02
name: program_from_address
description: Software is seldom served without a name.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1105]
logsource:
  category: proxy
detection:
  selection:
    cs-method: GET
    cs-host|re: '^[\d.]+$'
    c-uri-query|re: '^/.'
  condition: selection
---
title: Uses Tor
id: 9131826f-5dd0-56bb-b6f9-44697a5644da
name: tor
description: It looked up a hidden service, or a gateway to them.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1090.003]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|re: '\.onion(\.\w+)?$|(^|\.)tor2web\.'
  condition: selection
---
title: Uses a tunnelling service
id: 2868b5bd-7494-5230-bc4a-76d41d7d568f
name: tunnel_service
description: Such a service puts a private machine on the internet under a throwaway name.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1572]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|contains: ['.ngrok.io', '.ngrok.app', '.ngrok-free.app', '.trycloudflare.com', serveo.net,
      '.localhost.run', '.loca.lt', '.portmap.io']
  condition: selection
---
title: Opens a reverse or SOCKS tunnel over SSH
id: bf3bf551-e2bf-56a9-b705-3b2bb99ec7cd
name: ssh_tunnel
description: It lets the other end reach in, or hides where traffic comes from.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1572, attack.t1090]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /ssh
    CommandLine|re: ' -\w*[RD] ?\S*\d'
  condition: selection
---
title: Uses a dynamic DNS name
id: 2565c919-85bc-5498-9437-ad2f2eb08562
name: dynamic_dns
description: These are free, and can be pointed anywhere in seconds.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1568]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|contains: ['.duckdns.org', '.ddns.net', '.no-ip.org', '.no-ip.biz', '.hopto.org', '.zapto.org',
      '.dyndns.org', '.dynu.net']
  condition: selection
---
title: Fetches from a paste site
id: 0bc490b4-55e5-5f1a-a9af-6a87ab83a66a
name: paste_site
description: Samples keep their next stage, or the address of their server, there.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1102.001]
logsource:
  category: dns_query
detection:
  selection:
    QueryName|contains: [pastebin.com, paste.ee, rentry.co, hastebin.com, ghostbin.com, dpaste.com, termbin.com]
  condition: selection
---
title: Looks up a name that seems generated
name: odd_name
logsource:
  category: dns_query
detection:
  selection:
    record_type: 'A'
    QueryName|re: '^(?=[a-z0-9]{10,}\.)[a-z0-9]*[b-df-hj-np-tv-xz0-9]{5}[a-z0-9]*\.[a-z]+$'
  condition: selection
---
title: Looks up many random-looking domain names
id: a1b4f730-97b4-545e-bde4-bda0a5fd1c86
name: generated_names
description: A bot that computes its domains survives the loss of any one.
author: Detonator
level: high
tags: [attack.command-and-control, attack.t1568.002]
correlation:
  type: value_count
  rules: [odd_name]
  timespan: 1d
  condition:
    field: QueryName
    gte: 10
---
title: Opens a raw IP socket
id: 782452a6-d43a-5f88-a24d-789b69960f36
name: raw_socket
description: It can forge packets, for a scan, a flood or a covert channel.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.impact, attack.t1095, attack.t1498]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: socket
    Detail|re: '^inet6? raw '
  filter_tools:
    Program|endswith: [/ping, /traceroute, /xtables-*, /iptables*, /arping]
    Origin: image
  condition: selection and not filter_tools
