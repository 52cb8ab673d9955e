# Looking around the machine and its network.
title: Lists Windows services
id: d6310627-d582-594a-a5ae-00e83ecf4cb7
name: windows_services_listed
description: It asks which services are installed or running.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1007]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bsc(\.exe)?"? +query|\bGet-Service\b|tasklist.+/svc|wmic.+\bservice\b|Win32_Service\b|net1?(\.exe)?"? +start *$'
  condition: selection
---
title: Looks at the open windows
id: fc9f01e8-db83-5949-b16d-97af4d2e925a
name: open_windows_listed
description: Their titles say what the user is doing.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1010]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [EnumWindows, FindWindow]
  condition: selection
---
title: Queries the registry with a tool
id: f0fbea3a-aaa6-572f-bda1-bd89174e1428
name: registry_queried
description: It reads settings with reg or PowerShell.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1012]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\breg(\.exe)?"? +query|Get-(ItemProperty|ChildItem).+\bHK(LM|CU):'
  condition: selection
---
title: Checks whether the internet can be reached
id: d1ad3900-ef18-5b4b-8028-2d00bd823a57
name: windows_internet_checked
description: It pings a well-known address or asks Windows.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1016.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(ping|tracert|Test-(Net)?Connection)\b.+(8\.8\.8\.8|1\.1\.1\.1|google\.com)'
  condition: selection
---
title: Lists Wi-Fi networks
id: 00954bd4-e662-5452-be40-4e7f41ccfb9c
name: windows_wifi_listed
description: Their names tell where the machine has been.
author: Detonator
level: low
tags: [attack.discovery, attack.t1016.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'netsh.+wlan +show'
  condition: selection
---
title: Lists other computers
id: 2c7ecf7a-e0ac-50ee-a8b9-84f8c9b84909
name: windows_neighbours_listed
description: It asks for the machines on the network or in the domain.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1018]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bnet1?(\.exe)?"? +view\b|\barp(\.exe)?"? +[-/]a|Get-(ADComputer|NetNeighbor)|nltest.+/dclist'
  condition: selection
---
title: Asks who is logged in
id: a8c0cd90-01d5-56db-867f-69355126eb2b
name: windows_user_asked
description: It runs a tool that names the user.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1033]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(whoami|quser|qwinsta)\b|\bquery(\.exe)?"? +(user|session)|WindowsIdentity\]::GetCurrent'
  condition: selection
---
title: Lists network connections
id: 2004d15d-7984-5eff-9f0d-d23c825f7b09
name: windows_connections_listed
description: They show which servers the machine uses.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1049]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bnetstat\b|Get-NetTCPConnection|net1?(\.exe)?"? +(session|use) *$'
  condition: selection
---
title: Lists the running processes
id: 24acf2d4-f442-5a44-9ba4-9d9d783d802b
name: windows_processes_listed
description: It runs a tool that names them.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1057]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\btasklist\b|\bGet-Process\b|wmic.+process +(get|list|where)|from +Win32_Process\b'
  condition: selection
---
title: Lists local groups
id: 9c09e6d3-0d29-51ee-ba76-504382f21e66
name: local_groups_listed
description: They show who administers the machine.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1069.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +localgroup(?!.*/(add|del))|Get-LocalGroup|whoami.+/(groups|all)'
  condition: selection
---
title: Lists the domain's groups
id: 9fefbc30-2a44-5072-978a-d9631730b5fc
name: windows_domain_groups_listed
description: They show who administers the domain.
author: Detonator
level: low
tags: [attack.discovery, attack.t1069.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +group\b(?!.*/add)|Get-(AD|Domain|Net)Group'
  condition: selection
---
title: Searches folders for files
id: 8363c343-26b9-5498-889f-461b706dc97d
name: windows_files_searched
description: It lists a whole tree.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1083]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bdir\b.* /s\b|\btree(\.com)?"? +[/a-z]|\bwhere(\.exe)?"? +/r|\b(Get-ChildItem|gci)\b.+-r(ecurse)?\b'
  condition: selection
---
title: Lists local accounts
id: ca5c7399-4b8e-5f84-8e48-b615dcd77ead
name: local_accounts_listed
description: It asks which users the machine has.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1087.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +users?( +\w+)? *$|Get-LocalUser|Win32_UserAccount|wmic.+useraccount'
  condition: selection
---
title: Lists the domain's accounts
id: 3931b7c1-9f0f-5144-aa22-6dc859cdd4b2
name: windows_domain_accounts_listed
description: It asks which users the domain has.
author: Detonator
level: low
tags: [attack.discovery, attack.t1087.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +users?(?!.*/add).* /do|Get-(AD|Domain|Net)User|\bdsquery(\.exe)?"? +user|adfind.+objectcategory=person'
  condition: selection
---
title: Lists mail addresses
id: a357bc30-bdbf-5e82-af99-c45d903492d2
name: address_book_listed
description: They are the next targets.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1087.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Get-GlobalAddressList|\.AddressLists\b|Get-Recipient\b'
  condition: selection
---
title: Lists attached devices
id: ab1a2685-66ee-5ae0-92fd-15e1231e97a7
name: windows_devices_listed
description: It asks for USB devices, printers or cameras.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1120]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Win32_(PnPEntity|USB\w+|Printer)\b|Get-PnpDevice|pnputil.+/enum-devices|\\Enum\\USB'
  condition: selection
---
title: Asks for the time or the time zone with a tool
id: c2398afc-92ad-5170-ace2-fa3716707abc
name: windows_time_asked
description: They tell where the machine is.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1124]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bw32tm\b|\btzutil\b.+/g|net1?(\.exe)?"? +time\b|Get-TimeZone'
  condition: selection
---
title: Lists network shares
id: cfc6a254-5657-5b1a-8e49-a257c883013f
name: windows_shares_listed
description: It asks which folders are shared.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1135]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +(share *$|view +\\\\)|Get-SmbShare|Win32_Share\b|Invoke-ShareFinder'
  condition: selection
---
title: Asks for the password policy
id: c067ecab-ef78-569d-afec-0c19c70648e3
name: windows_password_policy
description: It says how many guesses are safe.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1201]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +accounts *(/do\w*)? *$|Get-AD\w*PasswordPolicy|secedit.+/export'
  condition: selection
---
title: Looks for a browser's history or bookmarks
id: 9f9380b8-c4c0-57cd-97e2-e625f489a9cd
name: windows_browser_history
description: They tell what the user does.
author: Detonator
level: low
tags: [attack.discovery, attack.t1217]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\\(User Data\\.+\\(History|Bookmarks)|places\.sqlite)$'
  condition: selection
---
title: Looks for backup software
id: a47a1313-e88c-5361-9c9f-a05ded307c2d
name: windows_backup_software
description: Ransomware ends it first.
author: Detonator
level: low
tags: [attack.discovery, attack.t1518.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(findstr|-match|-like|Get-Service|sc +query|reg +query).*\b(veeam|acronis|backupexec|commvault|macrium)|wbadmin.+get +versions'
  condition: selection
---
title: Asks for the system's language with a tool
id: 1e8bc895-9e53-53a0-8b92-bd0776dbba73
name: windows_language_asked
description: Some malware spares certain countries.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1614.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Get-(WinSystemLocale|(UI)?Culture|WinUserLanguageList)|\\Nls\\Language|query.+Control Panel\\International'
  condition: selection
---
title: Lists Group Policy
id: 7c64a5ac-fba5-5ba5-9399-9d0dd991e005
name: group_policy_listed
description: It shows the domain's defences.
author: Detonator
level: low
tags: [attack.discovery, attack.t1615]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bgpresult\b|Get-(Domain|Net)?GPO\b'
  condition: selection
---
title: Lists device drivers
id: fce609c1-ad70-5f1e-8c9d-ff7ec1918fc6
name: windows_drivers_listed
description: They show security products and hypervisors.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1652]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bdriverquery\b|Win32_(System|PnPSigned)Driver|\bfltmc\b'
  condition: selection
---
title: Reads the event logs
id: 26cee351-ff6c-5596-a9ab-ae7e750edc9a
name: event_logs_read
description: They tell of users, computers and defences.
author: Detonator
level: low
tags: [attack.discovery, attack.t1654]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'wevtutil(\.exe)?"? +(qe|el|epl|query-events)\b|Get-(WinEvent|EventLog)'
  condition: selection
---
title: Lists virtual machines
id: bba63744-9ad3-5889-b95c-bce3cffa788f
name: windows_guests_listed
description: Ransomware ends them to reach their disks.
author: Detonator
level: low
tags: [attack.discovery, attack.t1673]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bGet-VM\b|VBoxManage.+list|\bvmrun(\.exe)?"? +list'
  condition: selection
---
title: Lists the drives
id: 397910c7-28ab-5aa3-9515-5a320ac61f25
name: windows_drives_listed
description: It asks which disks there are, and how large.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1680]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'wmic.+(logicaldisk|diskdrive|volume)|Win32_(LogicalDisk|DiskDrive|Volume)\b|Get-(PSDrive|Volume|Disk)\b|fsutil.+fsinfo +drives'
  condition: selection
