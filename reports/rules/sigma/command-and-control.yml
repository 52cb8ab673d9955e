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
description: A network tool was told to run a shell, or code that joins a socket to one was given to an interpreter.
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
description: A program that relays between a socket and a terminal gives a shell without ever handing it the socket.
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
    QueryName|contains: [.ngrok.io, .ngrok.app, .ngrok-free.app, .trycloudflare.com, serveo.net, .localhost.run,
      .loca.lt, .portmap.io]
  condition: selection
---
title: Opens a reverse or SOCKS tunnel over SSH
id: bf3bf551-e2bf-56a9-b705-3b2bb99ec7cd
name: ssh_tunnel
description: It lets the other end reach in, or hides where traffic comes from.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1572, attack.t1090.001]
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
    QueryName|contains: [.duckdns.org, .ddns.net, .no-ip.org, .no-ip.biz, .hopto.org, .zapto.org, .dyndns.org,
      .dynu.net]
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
    record_type: A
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
---
title: Talks HTTP
id: d0f9c7a9-f46d-5cd8-a389-c8ec51154e03
name: web_used
description: It made a web request.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1071.001]
logsource:
  category: proxy
detection:
  selection:
    cs-method|exists: true
  filter_packages:
    Image|startswith: /usr/lib/apt/
  condition: selection and not filter_packages
---
title: Talks FTP, TFTP or SMB
id: 15da63eb-6073-505a-8be6-e63c6244b882
name: file_protocol_used
description: It called a port of a protocol for files.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1071.002]
logsource:
  category: network_connection
detection:
  selection:
    - Protocol: tcp
      DestinationPort: [21, 445]
    - Protocol: udp
      DestinationPort: 69
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Talks SMTP, POP3 or IMAP
id: a0ee4709-f45b-5055-b9ce-845853e1ef37
name: mail_protocol_used
description: It called a port of a protocol for mail.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1071.003]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    DestinationPort: [25, 110, 143, 465, 587, 993, 995]
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Asks DNS for a record that can carry commands
id: 8bf7386b-6f2d-5110-aa36-4354148cb5bb
name: text_record_asked
description: TXT and NULL records hold any data.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1071.004]
logsource:
  category: dns_query
detection:
  selection:
    record_type: [TXT, 'NULL']
  condition: selection
---
title: Talks to a message broker
id: 96d2e1e6-647f-54c1-95b9-cd41119d90d1
name: broker_used
description: It called a port of MQTT, AMQP or XMPP.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1071.005]
logsource:
  category: network_connection
detection:
  selection:
    Protocol: tcp
    DestinationPort: [1883, 8883, 5672, 5222]
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Downloads a file
id: 279c799b-9d0a-5270-95c9-ab3fcc4c5bf2
name: file_downloaded
description: What a server sent was saved.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1105]
logsource:
  category: file_content
detection:
  selection:
    Downloaded: true
  condition: selection
---
title: Has a tool fetch a file
id: e65400d7-05b0-5857-a703-91ae0fe4f470
name: transfer_tool
description: It was told to save a remote file here.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1105]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/wget, /tftp, /ftpget, /aria2c]
    - Image|endswith: /curl
      CommandLine|re: ' -\w*[oO]|--output|--remote-name'
    - Image|endswith: [/scp, /rsync]
      CommandLine|re: ' \S+:\S* +[^\s:]+$'
  condition: selection
---
title: Runs a program from an IP address with no DNS name
id: 1dcc5b09-1cb8-5d16-8f71-7d0a3040064e
name: bare_address_program_run
description: Makers of honest software serve it under a name.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.execution, attack.t1105, attack.t1204.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Origin: downloaded
    DownloadUrl|re: '://(?!10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|127\.)\d+\.\d+\.\d+\.\d+[:/]'
  condition: selection
---
title: Talks HTTP or TLS on an unusual port
id: 8ec9090a-a193-5eb4-97f5-250305aa8d77
name: odd_port_for_protocol
description: Filters that go by the port miss it.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1571]
logsource:
  category: network_connection
detection:
  selection:
    Service: [http, tls]
  filter_usual:
    DestinationPort: [80, 443, 8080, 8443, 8000, 3128, 465, 587, 25, 993, 995, 853]
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not 1 of filter_*
---
title: Sends data over plain TCP, UDP or ICMP
id: 6aecb69c-8450-5490-afb5-2c8154df47f8
name: bare_protocol_used
description: No known protocol was inside.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1095]
logsource:
  category: network_connection
detection:
  selection:
    Service: null
    BytesSent|gt: 0
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  filter_ping:
    Program|endswith: /ping
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Encrypts a connection with TLS
id: d56eff51-e45c-5845-b990-c5317070bd3f
name: tls_used
description: The network cannot see what is said.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1573.002]
logsource:
  category: network_connection
detection:
  selection:
    Service: tls
  condition: selection
---
title: Starts a relay that encrypts with a shared key
id: ebc46f20-edc8-588c-91dc-2417bb974239
name: encrypting_relay
description: Such tools hide a shell or a transfer.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1573.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/cryptcat, /sbd, /dbd, /gs-netcat]
  condition: selection
---
title: Sends data as Base64 or hex
id: 0253d3c5-92f7-540d-b044-f361d67fdeb6
name: encoded_request
description: A long encoded value was in a body, a query or a cookie.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1132.001]
logsource:
  category: proxy
detection:
  selection:
    - Body|re: '(^|[=:"/])([A-Za-z0-9+/]{40,}={0,2}|([0-9a-f]{2}){36,})($|[&"\s])'
    - cs-cookie|re: '(^|[=:"/])([A-Za-z0-9+/]{40,}={0,2}|([0-9a-f]{2}){36,})($|[&"\s])'
    - c-uri-query|re: '[?&]\w+=[A-Za-z0-9+/%]{40,}'
  condition: selection
---
title: Uses the port of HTTP, TLS or DNS for something else
id: 77746408-1824-5a5e-82d0-302d93ce188d
name: protocol_imitated
description: The traffic passes for a protocol that it is not.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1001.003]
logsource:
  category: network_connection
detection:
  selection:
    DestinationPort: [80, 443, 53]
    Service: null
    BytesSent|gt: 0
  filter_local:
    DestinationIp|cidr: ['127.0.0.0/8', '::1/128']
  condition: selection and not filter_local
---
title: Goes through a proxy
id: 44c7a854-b880-5631-ab35-4a76f9ee9242
name: proxy_used
description: The real destination is hidden from the network.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1090.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /curl
      CommandLine|re: ' (-\w*x|--proxy|--socks\w*(-hostname)?) '
    - Image|endswith: [/proxychains, /proxychains4]
    - Image|endswith: /ssh
      CommandLine|re: ' -J |ProxyCommand|ProxyJump'
  condition: selection
---
title: Sets a proxy for what it starts
id: 01db366e-64b7-5f46-8174-995fee7259a7
name: proxy_set_for_shell
description: The real destination is hidden from the network.
author: Detonator
level: informational
tags: [attack.command-and-control, attack.t1090.002]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '(?i)^export .*\b(https?|all)_proxy=\S'
  condition: selection
---
title: Relays connections to another host
id: d4586f5e-b195-5c68-9de6-c068ec3e50e1
name: traffic_relayed
description: This machine becomes a stepping stone.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1090.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /socat
      CommandLine|re: '(?i)LISTEN.* (TCP|UDP)\d?:'
    - Image|endswith: /iptables
      CommandLine|re: '-j (DNAT|REDIRECT)'
    - Image|endswith: /ssh
      CommandLine|re: ' -\w*L ?\S*\d'
    - Image|endswith: [/microsocks, /rinetd, /3proxy]
  condition: selection
---
title: Starts Tor or I2P
id: fd85fac7-3ddd-50c8-b300-8a6ec497f382
name: tor_started
description: They hide both ends of a connection.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1090.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/tor, /torsocks, /torify, /i2pd]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Asks one site for a page of another
id: ccf2b43d-f650-509b-ba59-b974e71c50c6
name: domain_fronted
description: The network sees only the name that TLS connected to.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1090.004]
logsource:
  category: proxy
detection:
  selection:
    Fronted: true
  condition: selection
---
title: Starts a tunnelling tool
id: 37dfdb04-7d1a-58df-977d-cb2b60ced3d0
name: tunnel_started
description: It carries other traffic through a firewall.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1572]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/chisel, /ngrok, /frpc, /iodine, /ptunnel, /dnscat, /dnscat2, /gost, /ligolo*]
    - Image|endswith: /cloudflared
      CommandLine|re: tunnel
  condition: selection
---
title: Takes commands from a chat service
id: 23ebe9ca-3c8f-594a-9306-9e326237de24
name: commands_polled
description: It asked a bot or a channel for new messages.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1102.002]
logsource:
  category: proxy
detection:
  selection:
    c-uri|contains: [api.telegram.org*/getUpdates, discord.com*/api/*channels/*/messages,
      slack.com*/api/conversations.history]
  condition: selection
---
title: Opens an editor's remote tunnel
id: af64479e-c013-55f9-a0d0-d9b55a3df987
name: ide_tunnel
description: It gives a shell to whoever holds the account.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1219.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/code, /code-insiders]
      CommandLine|re: ' tunnel\b'
    - Image|endswith: /devtunnel
      CommandLine|re: ' host'
    - Image|endswith: /code-server
  condition: selection
---
title: Starts remote desktop software
id: 9c4cea4b-2613-514a-9578-1317cb8de418
name: remote_desktop_tool
description: It gives control to whoever holds its account.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1219.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/anydesk, /teamviewer, /rustdesk, /meshagent, /tmate]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Knocks on ports, or listens for knocks
id: 587153af-de64-5a49-82d7-81158e613e00
name: knocker_started
description: A secret sequence of packets opens a hidden service.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1205.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/knock, /knockd, /fwknop, /fwknopd]
    - Image|endswith: /iptables
      CommandLine|re: '-m recent .*--(rcheck|name KNOCK)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Attaches a filter to a socket
id: f9c6c84a-1a75-51bd-9f95-511b59074248
name: socket_filter_set
description: With a raw socket, that lets a back door wait for a secret packet.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1205.002]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: 'SO_ATTACH_FILTER|setsockopt\s*\([^)\n]*(SOL_SOCKET|\b1)\s*,\s*26\s*,'
  condition: selection
