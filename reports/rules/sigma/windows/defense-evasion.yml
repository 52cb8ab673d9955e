# Defences that are turned off, and programs that hide.
title: Turns Microsoft Defender off
id: 7994ad3a-b7ae-5cd4-b3e9-2c5caa71462f
name: defender_disabled
description: A setting in the registry stops its protection.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Windows Defender\\(.+\\)?Disable[a-z]+$'
    Details: DWORD (0x00000001)
  condition: selection
---
title: Adds a Microsoft Defender exclusion
id: f4e76a8b-1416-55df-9b0c-1f8aa23488a9
name: defender_exclusion
description: What is listed there is not scanned.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|contains: '\Windows Defender\Exclusions\'
  condition: selection
---
title: Weakens Microsoft Defender with PowerShell
id: 31664b56-0272-5439-8dd2-2875997721e8
name: defender_reconfigured
description: It adds an exclusion or turns a protection off.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: windows
  category: ps_script
detection:
  selection:
    ScriptBlockText|re|i: '(Add|Set)-MpPreference.+-(Exclusion|Disable)'
  condition: selection
---
title: Bypasses AMSI script scanning in PowerShell
id: a2c76440-84a9-51fb-9f95-3f026af0295b
name: amsi_bypass
description: It names the parts of AMSI that are patched to that end.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: windows
  category: ps_script
detection:
  selection:
    ScriptBlockText|contains: [amsiInitFailed, AmsiScanBuffer, AmsiUtils]
  condition: selection
---
title: Stops a security program
id: 96971666-e9f4-53d4-9ec1-2ee3dd788636
name: security_program_ended
description: It names a virus scanner or an analyst's tool.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\taskkill.exe', '\net.exe', '\sc.exe']
    CommandLine|re|i: '(/im|stop|delete|config) +"?(msmpeng|windefend|sense|wscsvc|sysmon|avp|ekrn|mbam|procmon|wireshark)'
  condition: selection
---
title: Turns User Account Control off
id: 8ca7394b-37c1-5f97-8428-9d9f88e2ab79
name: uac_disabled
description: Programs then gain full rights unasked.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.t1548.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: ['\Policies\System\EnableLUA', '\Policies\System\ConsentPromptBehaviorAdmin']
    Details: DWORD (0x00000000)
  condition: selection
---
title: Hijacks an auto-elevating program to bypass UAC
id: f420413f-e143-5a0f-8183-d0630ab8ceab
name: uac_bypass
description: fodhelper, eventvwr or sdclt would start this command with full rights.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.t1548.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '^HKCU\\Software\\Classes\\(ms-settings|mscfile|exefile|Folder)\\shell\\(open|runas)\\command\\'
  condition: selection
---
title: Turns the Windows firewall off
id: ba1bd078-1c21-5903-83b8-f359e0291173
name: windows_firewall_disabled
description: Connections from the network are then let in.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1686]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\netsh.exe'
    CommandLine|re|i: 'firewall .*(state +off|opmode.*disable)'
  condition: selection
---
title: Adds a rule to the Windows firewall
id: 82bfacb1-d69b-50a2-a2c9-2b2c0d9effe9
name: windows_firewall_opened
description: A program or a port is let through.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1686]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\netsh.exe'
    CommandLine|contains: 'firewall add '
  condition: selection
---
title: Clears an event log
id: 02bde933-41c0-5d6b-89a1-14fcfb1ea5ee
name: event_log_cleared
description: The record of what happened is lost.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685.005]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    CommandLine|re|i: 'wevtutil(\.exe)?"? +(cl|clear-log) |Clear-EventLog'
  condition: selection
---
title: Locks the user out of Task Manager or the registry
id: a6e617f2-9783-52a7-b66a-b9bafab67983
name: tools_locked
description: The user can then neither end the program nor remove it.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1112]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: ['\DisableTaskMgr', '\DisableRegistryTools', '\DisableCMD']
    Details: [DWORD (0x00000001), DWORD (0x00000002)]
  condition: selection
---
title: Hides a file with attrib
id: 9d03b081-0809-545d-a265-82a15d4f861f
name: file_hidden
description: Explorer then does not show it.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.001]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\attrib.exe'
    CommandLine|contains: ' +h'
  condition: selection
---
title: Writes a program with the name of a Windows system program
id: 1b875831-6eed-5f82-939f-30199c077f85
name: windows_name_taken
description: In a list of processes, it passes for part of the system.
author: Detonator
level: high
tags: [attack.stealth, attack.t1036.005]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|endswith: ['\svchost.exe', '\lsass.exe', '\csrss.exe', '\winlogon.exe', '\services.exe',
      '\smss.exe', '\explorer.exe', '\taskhostw.exe', '\dllhost.exe', '\spoolsv.exe', '\RuntimeBroker.exe']
  condition: selection
---
title: Starts a program that is named like a document
id: 6e3bcf00-55e9-5390-977d-f67eb7530595
name: double_extension
description: Explorer hides the last extension.
author: Detonator
level: high
tags: [attack.stealth, attack.t1036.007]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|re|i: '\.(pdf|docx?|xlsx?|jpe?g|png|txt|zip) *\.(exe|scr|com|pif)$'
  condition: selection
---
title: Deletes a file after a delay, using a shell command
id: 8a17e175-e59c-5816-9fc3-942d3ac55ca1
name: delayed_deletion
description: A running program cannot delete its own file, so it leaves that to a shell.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.004]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\cmd.exe'
    CommandLine|re|i: '\b(ping|timeout|choice) .*&.*\b(del|erase) '
  condition: selection
---
title: Changes the hosts file of Windows
id: de621662-cff0-5795-b545-f17696e2ad56
name: windows_hosts_changed
description: Names can then be blocked or led elsewhere.
author: Detonator
level: medium
tags: [attack.impact, attack.t1565.001]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|endswith: '\drivers\etc\hosts'
  condition: selection
---
title: Sets the system's proxy
id: accfd300-5c0f-5e27-9e24-45efd5322013
name: proxy_set
description: Browsers then send their traffic through it.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1112]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: ['\Internet Settings\ProxyServer', '\Internet Settings\AutoConfigURL']
  condition: selection
---
title: Looks for the drivers of a virtual machine
id: 67bd09e7-1f95-51dd-ad90-903fa9e417dd
name: windows_guest_tools_search
description: Malware does so to stay quiet in a sandbox.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1497.001]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\\(vbox(guest|mouse|sf|video)|vm(mouse|hgfs|ci)|VMware Tools|VirtualBox Guest Additions)'
  condition: selection
