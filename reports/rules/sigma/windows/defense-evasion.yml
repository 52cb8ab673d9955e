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
tags: [attack.defense-impairment, attack.t1686.003]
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
tags: [attack.defense-impairment, attack.t1686.003]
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
---
title: Opens a disk or a shadow copy directly
id: 09c4a9ed-c4d3-5654-9ff6-3712de8141f8
name: volume_read_directly
description: That gets around the locks and the rights on files.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1006]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [CreateFile]
    Arguments|re|i: '^path=\\\\[.?]\\([a-z]:$|PhysicalDrive\d|GLOBALROOT\\Device\\Harddisk)'
  condition: selection
---
title: Installs a kernel driver from outside the system's folder
id: d893e385-9bec-5bd8-89a8-852c2115efdd
name: driver_installed
description: A driver can hide processes and files from everything else.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1014]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Services\\[^\\]+\\ImagePath$'
    Details|re|i: '^(?!.*system32\\drivers\\).*\.sys"?$'
  condition: selection
---
title: Pads a program to a great size
id: 6e897cac-5a7b-5eed-aa7c-1638885bf123
name: windows_program_padded
description: Scanners skip large files.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'fsutil.+file +(createnew|seteof).+\.(exe|dll)\b|copy +/b +\S+\.(exe|dll) *\+'
  condition: selection
---
title: Has a program in memory that came from no file
id: 5590f29a-0e1d-59e6-a051-8ac12e568838
name: program_unpacked
description: Packers and loaders put their payload there.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.002]
logsource:
  product: windows
  category: program_in_memory
detection:
  selection:
    Form: image
  condition: selection
---
title: Hides a file in a picture, or takes one out
id: f8ed0eb7-576e-5917-b63f-d43998dc623c
name: windows_hidden_in_picture
description: The picture still opens as usual.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.003, attack.t1001.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'copy +/b +\S+\.(jpe?g|png|gif|bmp) *\+|(?s)\.GetPixel\(.*(\biex\b|Invoke-Expression|::Load\()'
  condition: selection
---
title: Compiles code after it has arrived
id: ecbe2821-1039-535a-9290-b2686a225162
name: compiled_on_windows
description: Source text passes scanners that a program would not.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(csc|vbc|jsc|ilasm)(\.exe)?"? .*\.(cs|vb|js|il)\b|Add-Type +(-TypeDefinition|-MemberDefinition|@|\$)'
  condition: selection
---
title: Looks up functions for injection while it runs
id: cb79b88b-85aa-5817-8751-ffffe17d7da9
name: injection_functions_resolved
description: They then do not show among its imports.
author: Detonator
level: low
tags: [attack.stealth, attack.t1027.007]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [GetProcAddress]
    Arguments|re|i: '^name=(VirtualAllocEx|WriteProcessMemory|CreateRemoteThread|(Nt|Zw)(UnmapViewOfSection|WriteVirtualMemory|CreateThreadEx))$'
  condition: selection
---
title: Writes out a program that it carried
id: ca4fb132-5463-5ac1-abd4-17d4b5dc3eb5
name: windows_payload_carried
description: The program was not downloaded.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1027.009]
logsource:
  product: windows
  category: file_content
detection:
  selection:
    FileType|startswith: PE32
    Downloaded: false
    IsSample: false
  condition: selection
---
title: Stores a program or a long encoded text in the registry
id: 5fec5a28-1539-58dd-a045-fbbcf0a0297e
name: program_stored_in_registry
description: No file is left for a scanner to find.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.011]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    Details|re|i: '^(TVqQAA|TVoAAA|TVpQAA|4d5a9000)|^[A-Za-z0-9+/]{2000}'
  condition: selection
---
title: Gives a shortcut an icon on another computer
id: 67817949-397c-57bd-a348-bfcca8a9f7b6
name: shortcut_icon_remote
description: Explorer fetches it as soon as the folder is shown.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.012]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'IconLocation *= *[''"]+(https?:|\\\\)'
  condition: selection
---
title: Decrypts data
id: ac3f73bd-c36d-58d6-8054-71332b1b0abb
name: data_decrypted
description: What it decrypts is in the list of API calls.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1027.013]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [CryptDecrypt, BCryptDecrypt]
  condition: selection
---
title: Unpacks compressed data
id: 5d0d0894-6200-5d7f-8b81-d7cf87afe13b
name: windows_decompressed
description: Compression hides text from scanners.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1027.015]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(Deflate|GZip)Stream\b|\bExpand-Archive\b|\b(expand|extrac32)(\.exe)?"? |\btar(\.exe)?"? +-?x'
  condition: selection
---
title: Has a run of invisible characters in a command
id: 3d3ad5cd-1b15-5369-a76d-b4d03474fe01
name: invisible_characters
description: They can carry code that a reader does not see.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.018]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re: '(*UTF)[\x{200b}-\x{200d}\x{2060}\x{3164}\x{ffa0}\x{e0000}-\x{e01ef}]{8}'
  condition: selection
---
title: Writes a file whose name is partly shown backwards
id: 542aa11a-a329-54e0-9506-b303a2660064
name: windows_name_reversed
description: A right-to-left mark makes a program look like a document.
author: Detonator
level: high
tags: [attack.stealth, attack.t1036.002]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re: '(*UTF)\x{202e}'
  condition: selection
---
title: Copies one of Windows' tools under another name
id: 8bbb2f97-871c-58fc-800d-7bac73c9a5a5
name: system_tool_renamed
description: Rules that go by its name then miss it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(x?copy|Copy-Item)\b.*\\(cmd|powershell|certutil|rundll32|[cw]script|mshta|bitsadmin|regsvr32|curl)\.exe"? +\S'
  condition: selection
---
title: Names a task or a service after Windows or a well-known updater
id: 83b0eee0-dfac-5162-808f-83de50be5f84
name: task_named_like_system
description: It then passes for part of the system.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(schtasks.+/create.*/tn|\bsc(\.exe)?"? +create|-TaskName|New-Service +-Name) +[''"]?\\?(microsoft|windows ?(update|defender|security)|google ?update|onedrive|svchost)'
  condition: selection
---
title: Saves a program under the extension of a picture or a text
id: f3f727b3-0ff9-5e55-bfab-0651178b9d9b
name: windows_program_disguised
description: It then looks harmless.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.008]
logsource:
  product: windows
  category: file_content
detection:
  selection:
    FileType|startswith: PE32
    TargetFilename|re|i: '\.(jpe?g|png|gif|bmp|ico|pdf|txt|log|docx?|mp[34])$'
  condition: selection
---
title: Creates an account that is named like a built-in one
id: cca1c396-3ff5-5b9e-99ee-172a7f77d843
name: windows_account_disguised
description: It then passes for part of the system.
author: Detonator
level: high
tags: [attack.stealth, attack.t1036.010]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +user +"?(admin(istrat[eo]rs?)?\d+|defaultuser\d*|default_?account\d+|support(_\w+)?|helpassistant|\w+\$)"? .*/add'
  condition: selection
---
title: Poses as a web browser
id: 0f14a9d3-ad6f-5a5e-befd-2f3c9726affd
name: windows_browser_imitated
description: It gives a browser's name as its own.
author: Detonator
level: low
tags: [attack.stealth, attack.t1036.012]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(User-?Agent|\s-A)\W{1,8}Mozilla/'
  condition: selection
---
title: Clears PowerShell's history
id: 27658a98-d846-5b0d-bc48-b7c941d27095
name: powershell_history_cleared
description: The record of its commands is lost.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bClear-History\b|\b(del|rm|Remove-Item)\b.+(ConsoleHost_history|HistorySavePath)'
  condition: selection
---
title: Removes a connection to a share
id: 5f7647ac-2607-55c5-961a-a131e24d7c9f
name: share_disconnected
description: That hides that the share was used.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +(use|share) .*/d(elete)?\b|Remove-Smb(Share|Mapping)'
  condition: selection
---
title: Sets a file's times from a script
id: 734104e6-631a-54bc-a52e-b732bed763f2
name: windows_times_changed
description: The file then seems to have been there for long.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\.(Creation|LastWrite|LastAccess)Time(Utc)? *= *[^=]|::Set(Creation|LastWrite)Time|timestomp'
  condition: selection
---
title: Clears the list of remote desktops that were used
id: 0a0e45aa-7310-5c65-b39b-0b4ebeab7d50
name: connection_history_cleared
description: That hides where the machine connected to.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.007]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(reg(\.exe)?"? +delete|Remove-Item).+Terminal Server Client|\bdel\b.+Default\.rdp'
  condition: selection
---
title: Deletes mail data
id: f9cee786-9762-5564-9a19-789b7e48d050
name: windows_mail_deleted
description: That hides what was sent or exported.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1070.008]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Remove-MailboxExportRequest|Search-Mailbox.+-DeleteContent|\b(del|Remove-Item)\b.+(\\Unistore\\|\.[op]st\b)'
  condition: selection
---
title: Removes a task, a service or a Run value
id: f9ed875e-e0d0-5c00-8cd1-ce6f5360632c
name: windows_persistence_removed
description: Uninstallers do so, as does malware that has finished.
author: Detonator
level: low
tags: [attack.stealth, attack.t1070.009]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'schtasks.+/delete|Unregister-ScheduledTask|\bsc(\.exe)?"? +delete|(reg(\.exe)?"? +delete|Remove-ItemProperty).+\\Run'
  condition: selection
---
title: Acts as another account of a domain
id: 29fe0b48-aac3-5596-9b35-f438953d62aa
name: domain_account_used
description: It gives that account's name to runas or to a share.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1078.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(runas|net1?(\.exe)?"? +use)\b.*/u(ser)?:"?[\w-]{2,}[\\@]\w'
  condition: selection
---
title: Acts as another local account
id: fe01c276-63ce-57db-953f-0a5959526763
name: local_account_used
description: It gives that account's name to runas.
author: Detonator
level: low
tags: [attack.stealth, attack.t1078.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\brunas\b.*/u(ser)?:"?(\.\\)?\w+"?( |$)'
  condition: selection
---
title: Changes the registry with a tool
id: 75247c36-1b01-584c-b953-7a18302b1b00
name: registry_edited
description: It uses reg, regedit or PowerShell.
author: Detonator
level: informational
tags: [attack.defense-impairment, attack.t1112]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\breg(\.exe)?"? +(add|import|delete)|regedit(\.exe)?"? +/s|(Set|New)-ItemProperty'
  condition: selection
---
title: Chooses another parent for a process
id: 503aeefa-6d5b-5fd4-bdff-bac7d30d6d69
name: parent_spoofed
description: The process tree then points away from it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1134.004]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [UpdateProcThreadAttribute]
    Arguments|re|i: '^attribute=0x20000$'
  condition: selection
---
title: Poses as a domain controller to change the directory
id: d151b88a-a952-598c-a365-a2733378e9a6
name: rogue_controller
description: The changes leave no usual log.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1207]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'dcshadow'
  condition: selection
---
title: Changes who owns a file or may use it
id: a02bc03c-8861-591f-9641-503932b5e1d8
name: windows_rights_changed
description: It uses icacls, takeown or Set-Acl.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1222.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bi?cacls\b.+/(grant|deny|setowner|inheritance|[gpd] )|\btakeown\b|\bSet-Acl\b'
  condition: selection
---
title: Makes a named mutex
id: a1f8030a-65a7-55d0-9f1c-8396f4646255
name: mutex_made
description: With it, a program runs only once at a time.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1480.002]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [CreateMutex]
    Arguments|re|i: '^name=.'
  condition: selection
---
title: Changes a domain's Group Policy
id: c3d1807e-7568-5eb2-9e17-5ab094a44b1d
name: group_policy_changed
description: The change reaches every computer.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1484.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(New-GPO|New-GPLink|Set-GP(Pref)?RegistryValue|New-GPOImmediateTask|SharpGPOAbuse)\b'
  condition: selection
---
title: Changes whom a domain trusts
id: c87f3d4f-4768-57be-b29f-22a796d4c776
name: domain_trust_changed
description: Another domain's accounts are then let in.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1484.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'netdom.+trust.+/add|Set-MsolDomain(Authentication|FederationSettings)'
  condition: selection
---
title: Checks whether the machine is virtual
id: 12266f26-25a3-5f01-b79c-c5c3d44f2037
name: windows_machine_checked
description: It compares the hardware's names with those of hypervisors.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1497.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(?s)\A(?=.*(Win32_(ComputerSystem|BIOS|BaseBoard|VideoController|DiskDrive)|systeminfo|wmic))(?=.*(vmware|virtualbox|vbox|qemu))'
  condition: selection
---
title: Asks how long the user has been idle
id: cfa6a1b5-ccc4-5529-bb53-fdcf1859f4ff
name: windows_user_activity_checked
description: Malware does so to stay quiet where nobody works.
author: Detonator
level: low
tags: [attack.stealth, attack.t1497.002]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [GetLastInputInfo]
  condition: selection
---
title: Asks how long the machine has been on
id: df54e77e-27c4-5db8-acd3-6f0f099ff613
name: uptime_checked
description: A sandbox has usually just started.
author: Detonator
level: low
tags: [attack.stealth, attack.t1497.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'LastBootUpTime|net1?(\.exe)?"? +stat(istics|s)\b'
  condition: selection
---
title: Makes a certificate for signing code, or signs with one
id: af28ce80-1972-59a6-863e-a9c335bd0b35
name: own_certificate_signs
description: The program then looks vouched for.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1553.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'New-SelfSignedCertificate.+CodeSigning|Set-AuthenticodeSignature|signtool(\.exe)?"? +sign'
  condition: selection
---
title: Changes how signatures are checked
id: bbe18bdf-8a75-5b50-b5db-c84a8851298e
name: trust_provider_changed
description: Any file can then pass as signed.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1553.003]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Cryptography\\(OID\\.+\\CryptSIPDll(VerifyIndirectData|GetSignedDataMsg)|Providers\\Trust\\FinalPolicy)\\'
  condition: selection
---
title: Installs a root certificate
id: 55bf799f-b576-5e13-b869-98f3838d098a
name: windows_root_certificate
description: Its owner can then pose as any site or maker.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1553.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'certutil.+[-/]addstore.+root|Import-Certificate.+\\Root\b|\\SystemCertificates\\Root\\Certificates\\'
  condition: selection
---
title: Removes a download's Mark of the Web
id: 86bca853-0c0e-514b-9102-789f1dce57d1
name: web_mark_removed
description: Windows then does not warn of the file.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1553.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bUnblock-File\b|:Zone\.Identifier|-Stream +Zone\.Identifier|Mount-DiskImage'
  condition: selection
---
title: Lets unsigned drivers load
id: ca0eeda7-42b6-519a-913b-07047a327f84
name: unsigned_drivers_allowed
description: It turns test signing on, or integrity checks off.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1553.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'bcdedit.+(testsigning +on|nointegritychecks +on|DISABLE_INTEGRITY_CHECKS)'
  condition: selection
---
title: Hides an account from the login screen
id: c7d46136-1efc-5efa-b865-4b8b8d68316c
name: windows_account_hidden
description: Nobody then sees that it exists.
author: Detonator
level: high
tags: [attack.stealth, attack.t1564.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\SpecialAccounts\\UserList\\'
  condition: selection
---
title: Starts a program with no window
id: b4d69b5a-9cdd-570b-beec-6684faabbefc
name: started_unseen
description: The user does not see it run.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1564.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '-WindowStyle +[''"]?Hidden|\.Run\b.+, *0 *(,|\)|$)|\bstart +(""\s+)?/(min|b)\b'
  condition: selection
---
title: Uses an alternate data stream
id: ffe262fc-3f5c-5e00-8c95-e994a565ef49
name: data_stream_used
description: Explorer does not show what is stored there.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\.\w{2,4}:\w+\.(exe|dll|vbs|js|ps1|bat)\b|(Set|Add)-Content.+-Stream '
  condition: selection
---
title: Makes a virtual disk
id: b75d1cfb-4b67-5f8f-a861-edf213f7ade2
name: virtual_disk_made
description: Scanners may not look into its file system.
author: Detonator
level: low
tags: [attack.stealth, attack.t1564.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'create +vdisk|\bNew-VHD\b|\bimdisk(\.exe)?"? +-a'
  condition: selection
---
title: Starts a virtual machine
id: 962e8924-bc97-5223-bf08-23181c27205f
name: windows_guest_started
description: What runs in it is hidden from the host's defences.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'VBoxManage.+startvm|\bqemu-system-\w+|\bStart-VM\b|WindowsSandbox(\.exe)?"? +\S'
  condition: selection
---
title: Adds a rule that deletes or hides mail
id: 9a1ccb1c-013f-55bd-8bdb-15e0483f6d0a
name: windows_mail_hidden
description: The user then misses warnings.
author: Detonator
level: high
tags: [attack.stealth, attack.t1564.008]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(New|Set)-InboxRule.+-(DeleteMessage|MoveToFolder)'
  condition: selection
---
title: Has PowerShell go on silently after any error
id: 0904de18-0d33-54b3-87ac-c5a60746ab44
name: errors_ignored
description: A failure then shows nothing to the user.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1564.011]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\$ErrorActionPreference *= *[''"](SilentlyContinue|Ignore)'
  condition: selection
---
title: Asks which folders Defender does not scan
id: 373719e4-175f-541f-a575-b9b1569b2555
name: exclusions_listed
description: A program that is put there is left alone.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.012]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Get-MpPreference.+Exclusion|query.+Windows Defender\\Exclusions'
  condition: selection
---
title: Has a program load its library in place of a system one
id: 976f70fd-dce1-51e7-b622-1f3a436c7a86
name: library_side_loaded
description: The library lies beside the program under a name that Windows has too.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1574.001]
logsource:
  product: windows
  category: image_load
detection:
  selection:
    LoadedOrigin: dropped
    ImageLoaded|re|i: '\\(version|winmm|dbghelp|dbgcore|wtsapi32|uxtheme|dwmapi|cryptbase|cryptsp|userenv|winhttp|wininet|msimg32|secur32|profapi|propsys|mpclient|wer)\.dll$'
  condition: selection
---
title: Writes a program under the name of a command
id: 98d04ff4-c6e9-5aa5-b9ca-8657345718c2
name: command_name_taken
description: A script that runs in that folder starts it instead.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1574.008]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '^(?!C:\\windows\\).+\\(net|cmd|reg|sc|whoami|ipconfig|ping|powershell|findstr|tasklist)\.(exe|com|bat|cmd)$'
  condition: selection
---
title: Names a library that a .NET program must load first
id: 03fd89f5-b269-56d6-9992-54bd8665356a
name: domain_manager_set
description: A trusted program then runs its code.
author: Detonator
level: high
tags: [attack.stealth, attack.t1574.014]
logsource:
  product: windows
  category: file_content
detection:
  selection:
    TargetFilename|endswith: .exe.config
    Added|contains: appDomainManagerAssembly
  condition: selection
---
title: Checks for a debugger
id: 6b06c489-fa56-5966-a686-c072808441df
name: windows_debugger_checked
description: Protected programs and malware both do so.
author: Detonator
level: low
tags: [attack.stealth, attack.t1622]
logsource:
  product: windows
  category: api_call
detection:
  selection_1:
    Function: CheckRemoteDebuggerPresent
  selection_2:
    Function: NtQueryInformationProcess
    Arguments: [class=7, class=30, class=31]
  selection_3:
    Function: NtSetInformationThread
    Arguments: class=17
  condition: 1 of selection_*
---
title: Waits with a command
id: 29f854f0-62c4-5774-8a21-cb2e1167c696
name: windows_waits
description: A delay can outlast a sandbox.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1678]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\btimeout(\.exe)?"? +(/t +)?\d\d|\bping\b.+-n +\d\d|\bchoice\b.+/t +\d\d|Start-Sleep +(-s\w* +)?\d{3}'
  condition: selection
---
title: Walks through files but spares the system's
id: c92de43f-8da8-5b8c-9f22-a59636c71da5
name: system_files_spared
description: Ransomware does so to keep the machine running.
author: Detonator
level: low
tags: [attack.stealth, attack.t1679]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '-Recurse.+-Exclude.+\.dll.+\.sys|-Recurse.+-Exclude.+\.sys.+\.dll'
  condition: selection
---
title: Turns event logging off
id: f5e5cf82-bdb7-52cf-8d0e-371a65208abe
name: event_logging_stopped
description: What follows leaves no record.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'auditpol.+(/clear|/remove|:disable)|wevtutil.+ sl .+/e:false|(\bsc(\.exe)?"? +(stop|config)|net +stop|(Stop|Set)-Service( +-Name)?) +"?eventlog|\\Control\\MiniNt'
  condition: selection
---
title: Hides Windows Security's warnings
id: a6cd0389-2713-5351-acce-d10a42b83bfc
name: security_notices_hidden
description: The user then believes that all is well.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685.003]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\(Windows Defender( Security Center)?\\.*(DisableNotifications|UILockdown|Notification_Suppress|HideSystray)|Security Center\\\w+DisableNotify)$'
    Details|re|i: '0x0+1'
  condition: selection
---
title: Makes Windows start in safe mode
id: 8ee9b3c9-9532-5716-b927-7ff964755c9b
name: safe_mode_set
description: Most security products do not run there.
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1688]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'bcdedit.+/set.+safeboot'
  condition: selection
---
title: Asks for PowerShell 2
id: 7019d323-02ec-5173-ab22-d4b501cd420f
name: old_powershell_asked
description: That version has neither script logging nor AMSI.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1689]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'powershell(\.exe)?"? .*-v(ersion|er)? +2\b'
  condition: selection
---
title: Turns PowerShell's history off
id: 8ca350fc-376d-56a1-9942-ef03fbe9218c
name: powershell_history_off
description: Its commands then leave no record.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1690]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '-HistorySaveStyle +SaveNothing|Remove-Module +PSReadLine'
  condition: selection
