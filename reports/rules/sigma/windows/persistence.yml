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
---
title: Sets a login script for a domain's users
id: cef18afd-4295-5b91-acd0-83915a8d571b
name: network_logon_script
description: It runs on every computer that they log in to.
author: Detonator
level: high
tags: [attack.persistence, attack.t1037.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '/scriptpath:|Set-ADUser.+-ScriptPath|\b(x?copy|Copy-Item)\b.+\\(NETLOGON|SYSVOL\\[^\\]+\\scripts)\\'
  condition: selection
---
title: Schedules a command with at
id: 9895be1d-7242-5dd2-905a-7c763074f2d7
name: windows_at_job
description: The command runs later, as SYSTEM.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1053.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(^|[\\"& ])at(\.exe)?"? +(\\\\\S+ +)?\d+:\d\d '
  condition: selection
---
title: Turns the Guest or the Administrator account on
id: 5682508e-5407-5567-9125-47bb93027517
name: default_account_enabled
description: Both are off by default, and nobody watches them.
author: Detonator
level: high
tags: [attack.persistence, attack.t1078.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +user +"?(guest|administrator|defaultaccount)"? .*/active:y|Enable-LocalUser.+(guest|administrator)'
  condition: selection
---
title: Gives an account the rights to a mailbox
id: e4aaadc4-74be-534a-afb8-b74f7bcd2b08
name: mailbox_delegated
description: It can then read another's mail.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1098.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Add-(Mailbox(Folder)?|Recipient)Permission'
  condition: selection
---
title: Registers a device with a directory
id: ef873440-2026-5827-aa3b-de31edfc9f54
name: device_registered
description: A registered device may skip a second factor.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1098.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'dsregcmd.+/join|Join-AADIntDevice'
  condition: selection
---
title: Adds an account to a group
id: 17ce4450-3849-55bd-8c28-f10f7589d2e5
name: windows_group_joined
description: It gains that group's rights.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1098.007]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +(local)?group .+/add|Add-(Local|AD)GroupMember'
  condition: selection
---
title: Turns on a service for logins from outside
id: c94e2fd6-d80c-5ef6-835e-8563a623ff38
name: remote_service_enabled
description: It starts SSH or PowerShell remoting.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1133]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Enable-PSRemoting|winrm(\.cmd)? +(quickconfig|qc)\b|OpenSSH\.Server|(Start-Service|sc +start|net +start) +sshd'
  condition: selection
---
title: Creates an account in the domain
id: 90e32fb5-b714-54ab-a69f-ec40f233eee2
name: windows_domain_account_created
description: It is a way back in to every computer.
author: Detonator
level: high
tags: [attack.persistence, attack.t1136.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +user(?=.*/add)(?=.*/do)|New-ADUser\b'
  condition: selection
---
title: Changes Office's default template
id: 7f7342fb-f7ec-571e-b018-596fe30adfee
name: office_template_changed
description: Its macros run with every document.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1137.001]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '\\(Normal\.dotm|PERSONAL\.XLSB)$'
  condition: selection
---
title: Sets the Office Test key
id: 6ba93922-a03e-5885-b98f-d32baab1488c
name: office_test_key
description: Office loads the library that it names at every start.
author: Detonator
level: high
tags: [attack.persistence, attack.t1137.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Office test\\Special\\Perf'
  condition: selection
---
title: Adds a form with code to Outlook
id: 7eeca8e7-61e8-5aba-ac71-e92d6c17de53
name: outlook_form_added
description: A mail of that class then runs it.
author: Detonator
level: high
tags: [attack.persistence, attack.t1137.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\.PublishForm\b|\bruler\b.+form +add'
  condition: selection
---
title: Gives an Outlook folder a home page
id: 5a79a386-6964-575e-a515-3f0f2d548620
name: outlook_home_page
description: The page's script runs when the folder is opened.
author: Detonator
level: high
tags: [attack.persistence, attack.t1137.004]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Outlook\\(WebView\\.+|Today)\\(URL|UserDefinedUrl)$'
  condition: selection
---
title: Lets Outlook's rules start programs
id: 7c19d03d-dd30-5801-8496-f0922621c66d
name: outlook_rules_unsafe
description: A mail can then set one off.
author: Detonator
level: high
tags: [attack.persistence, attack.t1137.005]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\EnableUnsafeClientMailRules$'
  condition: selection
---
title: Registers an Office add-in
id: d9605d12-7809-5c7f-ac94-a4104ad265b1
name: office_add_in
description: Office loads it at every start.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1137.006]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Office\\.+\\(Addins\\.+\\LoadBehavior|Options\\OPEN\d*)$'
  condition: selection
---
title: Forces a browser extension on the user
id: 301c36bd-42e7-50f4-9ddd-facd5d5bca7c
name: windows_browser_extension
description: An extension can read every page.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1176.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\(ExtensionInstallForcelist\\|(Chrome|Edge)\\Extensions\\)'
  condition: selection
---
title: Installs an extension in a code editor
id: cc6241f5-a501-5e73-90bf-8376ddc51859
name: windows_editor_extension
description: It runs whenever the editor does.
author: Detonator
level: low
tags: [attack.persistence, attack.t1176.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(code|cursor|codium)(\.cmd|\.exe)?"? .*--install-extension'
  condition: selection
---
title: Lets a database server run commands
id: 33697692-6369-59f8-b68f-e476a3f4118d
name: stored_procedure_shell
description: A stored procedure is then a back door.
author: Detonator
level: high
tags: [attack.persistence, attack.t1505.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'xp_cmdshell|sp_procoption|sp_addextendedproc'
  condition: selection
---
title: Installs an agent in Exchange
id: e0576694-de02-5a4f-9937-1e49507e2d30
name: transport_agent
description: It sees every mail that passes.
author: Detonator
level: high
tags: [attack.persistence, attack.t1505.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(Install|Enable)-TransportAgent'
  condition: selection
---
title: Writes a web page that runs commands
id: e13e3e83-56df-52f7-bed7-81bae646b44f
name: windows_web_shell
description: Whoever requests it controls the server.
author: Detonator
level: high
tags: [attack.persistence, attack.t1505.003]
logsource:
  product: windows
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [.aspx, .asp, .ashx]
    Added|re|i: '(?s)\A(?=.*Request)(?=.*(\beval\b|Process\.?Start|WScript\.Shell))'
  condition: selection
---
title: Installs a module in IIS
id: 30c092f4-451b-57c6-9c0f-5d03265bd532
name: iis_module
description: It sees every request.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1505.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'appcmd.+(install|add) +module|New-Web(Global|Managed)Module'
  condition: selection
---
title: Replaces Remote Desktop's library
id: 78bef0c0-5a8a-580d-8b03-27cc1422a7c1
name: terminal_services_library
description: The service then loads another's code.
author: Detonator
level: high
tags: [attack.persistence, attack.t1505.005]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\TermService\\Parameters\\ServiceDll$'
  condition: selection
---
title: Changes what starts before Windows
id: 79c6552f-ffd9-5b3e-a868-47e0088b7596
name: boot_loader_changed
description: Code there runs beneath every defence.
author: Detonator
level: high
tags: [attack.persistence, attack.t1542.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'bcdedit.+\{bootmgr\} +path|mountvol.+ /s\b|\b(copy|move)\b.+\\EFI\\Microsoft\\Boot'
  condition: selection
---
title: Changes what opens a common type of file
id: 0a014702-2e0a-55aa-89de-74d984df0663
name: file_type_taken
description: Its command then runs whenever one is opened.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\(txt|exe|bat|cmd|html|reg|vbs)file\\shell\\open\\command\\'
  condition: selection
---
title: Subscribes a command to a WMI event
id: 93706a23-2df8-5891-a98d-990ad41df666
name: wmi_subscription
description: It then runs with no file in any startup place.
author: Detonator
level: high
tags: [attack.persistence, attack.t1546.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(CommandLine|ActiveScript)EventConsumer|__FilterToConsumerBinding'
  condition: selection
---
title: Adds a helper library to netsh
id: 31ab30fe-a6df-5f04-ae6f-93467296c8ec
name: netsh_helper
description: It is loaded whenever netsh runs.
author: Detonator
level: high
tags: [attack.persistence, attack.t1546.007]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'netsh.+add +helper|\\Microsoft\\NetSh\b.+\.dll'
  condition: selection
---
title: Replaces an accessibility tool
id: fca134a0-5535-501d-a164-e32c1e4d4542
name: accessibility_replaced
description: It can be started from the login screen, as SYSTEM.
author: Detonator
level: high
tags: [attack.persistence, attack.t1546.008]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '\\system32\\(sethc|utilman|osk|magnify|narrator|displayswitch|atbroker)\.exe$'
  condition: selection
---
title: Registers an AppCert library
id: 1f8e24e8-18bb-5641-8de6-46ee7cd9a6d5
name: appcert_library
description: Every process that starts another loads it.
author: Detonator
level: high
tags: [attack.persistence, attack.t1546.009]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\AppCertDlls\\'
  condition: selection
---
title: Installs a compatibility shim
id: e87b72f3-dfcb-5569-8eb8-644837375489
name: shim_installed
description: A shim can put code into another program.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.011]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bsdbinst\b.+\.sdb|\\AppCompatFlags\\(Custom|InstalledSDB)'
  condition: selection
---
title: Changes a PowerShell profile
id: ec29781e-c6f6-52b2-8249-a54474aaf110
name: powershell_profile
description: It runs whenever PowerShell starts.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.013]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: 'PowerShell\\(v1\.0\\)?(\w+\.\w+_)?profile\.ps1$'
  condition: selection
---
title: Has an installer package start a shell
id: 679da13c-6fb8-5208-8280-70b99480d6cc
name: installer_runs_shell
description: The package's action runs with the installer's rights.
author: Detonator
level: low
tags: [attack.persistence, attack.t1546.016]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    ParentImage|endswith: '\msiexec.exe'
    Image|endswith: ['\cmd.exe', '\powershell.exe', '\wscript.exe', '\cscript.exe', '\mshta.exe']
  condition: selection
---
title: Adds code that Python runs at every start
id: d34cd061-5238-52ec-8841-2cf69cd4aecd
name: windows_python_hook
description: It writes a .pth file or sitecustomize.py.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.018]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '\\site-packages\\([^\\]+\.pth|(site|user)customize\.py)$'
  condition: selection
---
title: Adds an authentication package
id: 859977cd-337b-59a1-982f-fa4be1bfd915
name: authentication_package
description: LSASS loads it at every boot.
author: Detonator
level: high
tags: [attack.persistence, attack.t1547.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Lsa\\Authentication Packages$'
  condition: selection
---
title: Adds a time provider
id: 91f706b9-264c-5b40-a446-a72ec0d5379c
name: time_provider
description: The time service loads it at every boot.
author: Detonator
level: high
tags: [attack.persistence, attack.t1547.003]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\TimeProviders\\.+\\DllName$'
  condition: selection
---
title: Adds a security support provider
id: 5839b1d6-d624-5eef-8332-aad180be303c
name: security_provider
description: LSASS loads it, and it sees passwords.
author: Detonator
level: high
tags: [attack.persistence, attack.t1547.005]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Lsa\\(OSConfig\\)?Security Packages$'
  condition: selection
---
title: Adds a library for LSASS to load
id: d756473d-1b99-5f9c-b351-7fe42e179d3e
name: lsass_extension
description: It then runs where the passwords are.
author: Detonator
level: high
tags: [attack.persistence, attack.t1547.008]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\(LsaDbExtPt|DirectoryServiceExtPt|LsaExtensionConfig\\.+)$'
  condition: selection
---
title: Puts a shortcut in the Startup folder
id: 43ecea74-951c-5d07-9063-731edc26e3a3
name: startup_shortcut
description: What it points to starts at every login.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547.009]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '\\StartUp\\[^\\]+\.(lnk|url)$'
  condition: selection
---
title: Adds a port monitor
id: a6d1ca96-614c-5a8d-9f9f-6003d629a3aa
name: port_monitor
description: The print spooler loads it at every boot.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547.010]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Print\\Monitors\\.+\\Driver$'
  condition: selection
---
title: Adds a print processor
id: 18d5f4fc-70aa-5895-aaf5-e353085bbe8c
name: print_processor
description: The print spooler loads it at every boot.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547.012]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Print Processors\\.+\\Driver$'
  condition: selection
---
title: Overwrites one of Windows' own programs
id: e318a4cf-4f0f-5dbe-91a5-dbf1e3656818
name: windows_program_replaced
description: Its code then runs in that program's place.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1554]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '^C:\\windows\\(sys\w+\\)?[^\\]+\.exe$'
    Existed: true
  condition: selection
---
title: Puts a folder at the front of the search path
id: 72f7ee79-75bd-53b0-a461-c5ee5905d4fe
name: search_path_changed
description: Its programs are then found before the system's.
author: Detonator
level: low
tags: [attack.persistence, attack.t1574.007]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Environment\\Path$'
    Details|re|i: '^(?!%SystemRoot%|%Path%|C:\\windows)[^;]*\\(Temp|Public|ProgramData)\b'
  condition: selection
---
title: Registers a profiler for .NET
id: ec661db9-7cde-5f2a-b13b-2475a858c79f
name: profiler_set
description: Every .NET program then loads its library.
author: Detonator
level: high
tags: [attack.persistence, attack.t1574.012]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Environment\\(COR|CORECLR)_PROFILER'
  condition: selection
---
title: Keeps the machine from sleeping
id: 52126bc1-a497-57a4-81fc-9edd99dcfb65
name: windows_sleep_prevented
description: Miners do so to keep working.
author: Detonator
level: low
tags: [attack.persistence, attack.t1653]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'powercfg.+([-/](x|change) .*timeout\S* +0|[-/]h(ibernate)? +off)'
  condition: selection
