# Reaching other computers, and being reached.
title: Uses another computer's administrative share
id: 511bc2e6-9f4b-5483-9849-bb7b557756af
name: admin_share_used
description: Intruders copy their tools there.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1021.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\\\\[\w.-]+\\(ADMIN|IPC|[A-Z])\$'
  condition: selection
---
title: Starts a COM object on another computer
id: d7827d9a-5a33-510f-a93f-a77d1e29bab9
name: remote_com_used
description: These objects can run any command there.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.t1021.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'GetTypeFrom(ProgID|CLSID)\([^)]*(MMC20|9BA05972|C08AFD90)[^)]*,|dcomexec'
  condition: selection
---
title: Runs a command on another computer with WinRM
id: 776a86b7-9a05-5480-8654-1eb0719861b4
name: remote_management_used
description: Administrators and intruders both do so.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1021.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bwinrs(\.exe)?"? +[-/]r|(Invoke-Command|(Enter|New)-PSSession).+-(Computer|cn\b)'
  condition: selection
---
title: Puts a program or a shortcut on a network share
id: 9d667941-7728-5e1e-b1f6-9b58a4d26d4b
name: program_put_on_share
description: Whoever opens it there runs it.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1080]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(x?copy|Copy-Item)\b.+\.(exe|lnk|scr|vbs|js|hta)[''"]? +(-Destination +)?[''"]?\\\\[\w.-]+\\\w+(?![\w$])'
  condition: selection
---
title: Forwards a port to another computer
id: 40cbf4de-8a9e-524a-8a00-531193002698
name: port_forwarded
description: The machine then relays an intruder's traffic.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1090.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'netsh.+portproxy +(add|set)'
  condition: selection
---
title: Sends its traffic through a proxy of its own
id: 45f4dd53-4fa4-51b4-8349-b06d173190b5
name: windows_proxy_used
description: That hides the server's true address.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1090.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bcurl(\.exe)?"? .*(-x|--proxy|--socks5) +\S|Net\.WebProxy *\(? *[''"]|-Proxy +[''"]?(http|socks)|netsh.+winhttp +set +proxy'
  condition: selection
---
title: Writes an autorun.inf
id: 0959b06d-6f09-5f90-9dd0-fea31ab7c6e2
name: autorun_written
description: Worms start from a removable drive with it.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.t1091]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '^[a-z]:\\autorun\.inf$'
  condition: selection
---
title: Opens a code editor's tunnel
id: 55b14493-350e-5252-ab93-d856451a44f5
name: windows_editor_tunnel
description: It gives a shell to whoever owns the account.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1219.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bcode(-insiders)?(\.cmd|\.exe)?"? +tunnel\b|\bdevtunnel(\.exe)?"? +host'
  condition: selection
---
title: Installs or starts remote control software
id: 73f5dfa1-df3a-5e79-9223-380ae9ed3804
name: windows_remote_control
description: Whoever has its key can use the desktop.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1219.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(anydesk|rustdesk|teamviewer|screenconnect[\w.]*|client32|ateraagent|meshagent)\.(exe|msi)\b'
  condition: selection
---
title: Logs in with a password's hash
id: 97b39c11-ab3d-5f2d-a319-da3715347c26
name: hash_passed
description: It needs no password then.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.t1550.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'sekurlsa::pth|Invoke-(SMB|WMI)Exec.+-Hash| -hashes +\w*:[0-9a-f]{32}'
  condition: selection
---
title: Logs in with a stolen Kerberos ticket
id: 2da8227b-31b6-503a-b5e9-b6bd30253168
name: ticket_passed
description: It needs no password then.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.t1550.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'kerberos::ptt|\bptt +/ticket:|asktgt.+/ptt'
  condition: selection
---
title: Takes over another user's remote desktop
id: 64dfedfa-53a7-582f-a9f2-17c2fefdc07e
name: desktop_session_taken
description: As SYSTEM, that needs no password.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.t1563.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\btscon(\.exe)?"? +\d|mstsc.+/shadow:.+/noconsentprompt'
  condition: selection
---
title: Copies a program to another computer's administrative share
id: 2742feb4-24b2-5f22-b84b-31b98d560616
name: tool_copied_to_host
description: That is how intruders spread.
author: Detonator
level: high
tags: [attack.lateral-movement, attack.t1570]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(x?copy|robocopy|Copy-Item)\b.+\.(exe|dll|bat|ps1)[''"]? +(-Destination +)?[''"]?\\\\[\w.-]+\\\w+\$'
  condition: selection
---
title: Opens a tunnel to another computer
id: 38394b1b-caf0-565f-9da7-488ab175e221
name: windows_tunnel
description: Any traffic can then pass the firewall in it.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.t1572]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(plink|ssh)(\.exe)?"? .*-[RLD] +\d|\bngrok(\.exe)?"? +(tcp|http)|\bchisel(\.exe)?"? +client|cloudflared(\.exe)?"? +tunnel'
  condition: selection
