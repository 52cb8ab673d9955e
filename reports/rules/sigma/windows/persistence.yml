# What starts again after a login or a boot.
title: Sets a Run key
id: b6112693-87ef-5e47-a2d3-cd84ccd52e6c
name: run_key
description: The command is started at every login.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\CurrentVersion\\(Run(Once(Ex)?|Services(Once)?)?|Policies\\Explorer\\Run)\\'
  condition: selection
---
title: Sets a Run key that starts a script or a program in a temporary folder
id: 298b242b-f8fe-56bc-a5a0-980143ff191c
name: run_key_hidden_program
description: Installed programs do not start from there.
author: Detonator
level: high
tags: [attack.persistence, attack.t1547.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\CurrentVersion\\(Run(Once(Ex)?|Services(Once)?)?|Policies\\Explorer\\Run)\\'
    Details|contains: ['\Temp\', '%temp%', '\Users\Public\', '%public%', '$Recycle.Bin', powershell, mshta, wscript,
      cscript, regsvr32, 'cmd /c', 'cmd.exe /c']
  condition: selection
---
title: Writes to the Startup folder
id: c784aaff-6756-5cf0-b711-16f47bcc735c
name: startup_folder
description: What lies there is opened at every login.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547.001]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|contains: '\Start Menu\Programs\StartUp\'
  condition: selection
---
title: Installs a Windows service
id: a6d55bb1-5be2-5f44-8d01-38b3321ae041
name: windows_service
description: A service runs with no user logged in, and usually as SYSTEM.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1543.003]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Services\\[^\\]+\\ImagePath$'
  condition: selection
---
title: Installs a Windows service that starts a script or a program in a temporary folder
id: 62fc9d50-2c18-5359-964d-3f9496938788
name: windows_service_hidden_program
description: Installed services do not start from there.
author: Detonator
level: high
tags: [attack.persistence, attack.t1543.003]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Services\\[^\\]+\\ImagePath$'
    Details|contains: ['\Temp\', '%temp%', '\Users\Public\', '%public%', '$Recycle.Bin', powershell, mshta, wscript,
      cscript, regsvr32, 'cmd /c', 'cmd.exe /c']
  condition: selection
---
title: Registers a DLL for svchost to load
id: c247a9fc-4106-5b25-b91d-b5539499f2ec
name: service_library
description: The library then runs inside svchost.exe.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1543.003]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: '\Parameters\ServiceDll'
  condition: selection
---
title: Creates a scheduled task
id: dd10b4dc-7a08-57a8-9651-78da469f02a6
name: scheduled_task
description: The task runs its command again later.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1053.005]
logsource:
  product: windows
  category: process_creation
detection:
  selection_tool:
    Image|endswith: '\schtasks.exe'
    CommandLine|contains|windash: ' /create'
  selection_script:
    CommandLine|contains: Register-ScheduledTask
  condition: 1 of selection_*
---
title: Schedules a task that starts a script or a program in a temporary folder
id: e7221416-29f0-5e19-b629-f2c48bd54bfe
name: scheduled_task_hidden_program
description: Installed programs do not start from there.
author: Detonator
level: high
tags: [attack.persistence, attack.t1053.005]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\schtasks.exe'
    CommandLine|contains|windash: ' /create'
    CommandLine|contains: ['\Temp\', '%temp%', '\Users\Public\', '%public%', '$Recycle.Bin', powershell, mshta, wscript,
      cscript, regsvr32, 'cmd /c', 'cmd.exe /c']
  condition: selection
---
title: Writes a scheduled task's file
id: aa1d4197-c39a-5189-97fc-04631911e3e5
name: task_file
description: The task scheduler keeps its tasks in this folder.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1053.005]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|startswith: ['C:\windows\system32\Tasks\', 'C:\windows\Tasks\']
  condition: selection
---
title: Changes what Winlogon starts
id: 687d6d6f-5dd5-521d-a6e7-811fca8b1313
name: winlogon_changed
description: It runs at every login, before or in place of the desktop.
author: Detonator
level: high
tags: [attack.persistence, attack.t1547.004]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: ['\Winlogon\Shell', '\Winlogon\Userinit', '\Winlogon\Taskman']
  condition: selection
---
title: Registers itself as a program's debugger
id: c108a543-b762-5f69-8441-89bf48d722ee
name: debugger_registered
description: Windows then starts it in that program's place.
author: Detonator
level: high
tags: [attack.persistence, attack.t1546.012]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\(Image File Execution Options\\.+\\Debugger|SilentProcessExit\\.+\\MonitorProcess)$'
  condition: selection
---
title: Registers a DLL for every program to load
id: 6dcce759-392d-55c2-8330-bd9977848237
name: library_for_every_program
description: AppInit_DLLs and AppCertDlls apply to the whole system.
author: Detonator
level: high
tags: [attack.persistence, attack.t1546.010]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\(AppInit_DLLs$|AppCertDlls\\)'
    Details|contains: '.'
  condition: selection
---
title: Sets a logon script
id: 8e70765d-6228-5ea4-8201-027068570988
name: logon_script
description: It runs at each of the user's logins.
author: Detonator
level: high
tags: [attack.persistence, attack.t1037.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: '\UserInitMprLogonScript'
  condition: selection
---
title: Adds an Active Setup command
id: 8ca8ea4d-210c-5c05-9b6b-39aa0c678e86
name: active_setup
description: It runs once for each user who logs in.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547.014]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|contains: '\Active Setup\Installed Components\'
    TargetObject|endswith: '\StubPath'
  condition: selection
---
title: Registers a per-user COM class
id: 67148f6d-c1af-5757-95de-4d1eef1c7706
name: com_class_for_user
description: Such a class takes the place of the system's with that number.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.015]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '^HKCU\\Software\\Classes\\(Wow6432Node\\)?CLSID\\.+\\(Inproc|Local)Server32\\\(Default\)$'
  condition: selection
---
title: Sets the screen saver's program
id: fcc5924a-8bb2-55fe-8458-8c6d1fd286e8
name: screen_saver_set
description: It runs whenever the user is away.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: '\Control Panel\Desktop\SCRNSAVE.EXE'
  condition: selection
---
title: Writes to an Office startup folder
id: 6720ee6a-0969-5227-85ca-9e9a15f444ca
name: office_startup
description: Templates and add-ins there run their macros unasked.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1137]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|contains: ['\Microsoft\Excel\XLSTART\', '\Microsoft\Word\STARTUP\', '\Templates\Normal.dotm']
  condition: selection
---
title: Creates a Windows account
id: 530e0535-e111-5459-a62f-8fb6a34a02aa
name: windows_account_created
description: It is a way back in.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1136.001]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\net.exe', '\net1.exe']
    CommandLine|contains|all: [' user ', /add]
  condition: selection
---
title: Adds an account to the administrators
id: 4e94c9d0-524d-5fee-8694-9166f24a76cc
name: administrators_joined
description: The account then has full control of the machine.
author: Detonator
level: high
tags: [attack.persistence, attack.t1098]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\net.exe', '\net1.exe']
    CommandLine|contains|all: [localgroup, admin, /add]
  condition: selection
---
title: Turns Remote Desktop on
id: bd3201cd-0c86-5f9e-9349-9c233ca057f3
name: remote_desktop_enabled
description: Anyone with a password can then log in from the network.
author: Detonator
level: medium
tags: [attack.lateral-movement, attack.t1021.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: '\fDenyTSConnections'
    Details: DWORD (0x00000000)
  condition: selection
