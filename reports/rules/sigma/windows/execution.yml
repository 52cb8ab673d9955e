# Code that is fetched, hidden or run through one of Windows' own programs.
title: Runs an encoded PowerShell command
id: fcd3e77a-7797-54c0-bd10-ebbaabad5664
name: powershell_encoded
description: The encoding hides the command from whoever reads the logs.
author: Detonator
level: high
tags: [attack.execution, attack.stealth, attack.t1059.001, attack.t1027.010]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
    CommandLine|re|i: ' [-/]e(c|n[a-z]*)? +"?[a-z0-9+/]{16}'
  condition: selection
---
title: Starts PowerShell with no window
id: 7e93b14e-661f-5c1e-8124-d8bc20b88a86
name: powershell_hidden
description: The user is not meant to see it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.003]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\powershell.exe', '\pwsh.exe']
    CommandLine|re|i: ' [-/]w[a-z]* +(h[a-z]*|1)\b'
  condition: selection
---
title: Downloads with PowerShell
id: 8eb485ce-5319-5d69-8faa-31829bd5679d
name: powershell_download
description: A script fetches a file or a text.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1105]
logsource:
  product: windows
  category: ps_script
detection:
  selection:
    ScriptBlockText|re|i: '\.Download(String|File|Data)|Invoke-(WebRequest|RestMethod)|Start-BitsTransfer|\b(iwr|irm) '
  condition: selection
---
title: Downloads and runs code with PowerShell
id: 2ef460d1-4c69-5d70-a458-766437340bc7
name: powershell_download_run
description: The code comes from the network, and is run unseen.
author: Detonator
level: high
tags: [attack.execution, attack.t1059.001]
logsource:
  product: windows
  category: ps_script
detection:
  # A long installer has both somewhere, and its comments may show how to run it.
  selection:
    ScriptBlockText|re|i: '(?sx) (<\#.*?\#> | (?m:^\s*\#[^\n]*)) (*SKIP)(*FAIL)
      | (\.Download(String|File|Data)|Invoke-(WebRequest|RestMethod)|Start-BitsTransfer|\b(iwr|irm)\s)
        .{0,200}? (\biex\b|Invoke-Expression|Start-Process|Assembly\]::Load)
      | (\biex\b|Invoke-Expression|Assembly\]::Load) [^\n]{0,120}?
        (\.Download(String|Data)|Invoke-(WebRequest|RestMethod)|\b(iwr|irm)\s)'
  condition: selection
---
title: Runs a remote or inline script with mshta
id: ede38b2e-cdd3-5626-b017-89e695347217
name: mshta_script
description: It runs outside the browser's protections.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.005]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\mshta.exe'
    CommandLine|contains: ['http://', 'https://', 'javascript:', 'vbscript:']
  condition: selection
---
title: Runs a scriptlet with regsvr32
id: 4eaff6da-22e3-5abe-8a49-116afdfbaa77
name: regsvr32_scriptlet
description: A signed program of Windows then runs the script.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.010]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\regsvr32.exe'
    CommandLine|contains: [scrobj, 'i:http']
  condition: selection
---
title: Runs a script with rundll32
id: a1f134cb-5b15-5b86-b8bd-9637b22c19aa
name: rundll32_script
description: A signed program of Windows then runs the script.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.011]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\rundll32.exe'
    CommandLine|contains: ['javascript:', 'vbscript:', RunHTMLApplication]
  condition: selection
---
title: Installs a package from the network
id: aadb24f0-769e-5181-9822-ec077911f23b
name: remote_installer
description: msiexec fetches it and runs it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1218.007]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\msiexec.exe'
    CommandLine|contains: ['http://', 'https://', 'ftp://']
  condition: selection
---
title: Downloads with certutil
id: 2c2b5620-1fb7-5d88-99d1-376c70fbb6ed
name: certutil_download
description: A tool for certificates is used so that no downloader is seen.
author: Detonator
level: high
tags: [attack.command-and-control, attack.t1105]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\certutil.exe'
    CommandLine|contains: ['http://', 'https://', 'ftp://']
  condition: selection
---
title: Decodes a file with certutil
id: 3690161f-bd82-5e83-8fde-3c86517ed396
name: certutil_decode
description: A program that came as text is turned back into one.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1140]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\certutil.exe'
    CommandLine|contains|windash: ' -decode'
  condition: selection
---
title: Transfers a file with BITS
id: 65d2ddbc-908f-5cba-ae34-ba3e070bc43c
name: bits_transfer
description: The transfer is then the system's, and outlives the program.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1197]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\bitsadmin.exe'
    CommandLine|contains: [/transfer, /addfile, /setnotifycmdline]
  condition: selection
---
title: Starts a process through WMI
id: 3a48e881-20bb-5828-ba33-cb5d7869514d
name: wmi_process
description: Its parent is then the WMI service.
author: Detonator
level: medium
tags: [attack.execution, attack.t1047]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\wmic.exe'
    CommandLine|contains|all: [process, call, create]
  condition: selection
---
title: Starts a shell from a script
id: a5dbe610-a30b-5bca-8ee9-ea673064477e
name: script_starts_shell
description: A VBScript or JScript file hands over to a command interpreter.
author: Detonator
level: medium
tags: [attack.execution, attack.t1059.005]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    ParentImage|endswith: ['\wscript.exe', '\cscript.exe']
    Image|endswith: ['\cmd.exe', '\powershell.exe', '\pwsh.exe', '\mshta.exe']
  condition: selection
---
title: Starts PowerShell
id: b986cdf2-5c15-5156-a742-42b2ebf90233
name: powershell_started
description: It is Windows' shell for scripts.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.001]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|re|i: '\\(powershell|pwsh)\.exe$'
  condition: selection
---
title: Runs commands with cmd
id: 9b424ec6-b69f-51f0-a96a-6086ad506125
name: cmd_started
description: It is Windows' command shell.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.003]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|re|i: '\\cmd\.exe$'
  condition: selection
---
title: Runs VBScript
id: dbdd6b4e-f024-5ce1-bb54-b76e1f0c9b00
name: vbscript_run
description: A script host compiled it.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.005]
logsource:
  product: windows
  category: script
detection:
  selection:
    Language: vbscript
  condition: selection
---
title: Runs Python
id: 3ba68eb3-e84c-5abf-9963-647b151291f9
name: python_on_windows
description: It starts the interpreter with a script or a command.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(^|[\\"& ])(pythonw?|py)[\d.]*(\.exe)?"? +(-[cm] |\S+\.py)'
  condition: selection
---
title: Runs JScript
id: 1cf9ff50-e88f-5c4c-b67f-7d85367f90d6
name: jscript_run
description: A script host compiled it.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.007]
logsource:
  product: windows
  category: script
detection:
  selection:
    Language: jscript
  condition: selection
---
title: Runs an AutoIt or AutoHotkey script
id: 569bf8ab-7b88-5dd0-90ea-0e6ead569f52
name: autoit_run
description: Loaders are often written in these.
author: Detonator
level: low
tags: [attack.execution, attack.t1059.010]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(autoit3?|autohotkey)\w*(\.exe)?"? +\S|\.(a3x|au3|ahk)\b'
  condition: selection
---
title: Runs a Lua script
id: db9aced3-eac9-5da7-a865-23bf6144f65f
name: lua_on_windows
description: It starts the interpreter with a script or a command.
author: Detonator
level: low
tags: [attack.execution, attack.t1059.011]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\blua(jit|[\d.]*)(\.exe)?"? +\S'
  condition: selection
---
title: Uses a tool that deploys software to many computers
id: c39431e2-6937-5909-b082-1f133961277e
name: deployment_tool_used
description: Intruders spread their programs with it.
author: Detonator
level: medium
tags: [attack.execution, attack.t1072]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(PDQDeploy|SharpSCCM|Invoke-CMScript|New-CMApplicationDeployment)\b'
  condition: selection
---
title: Calls the native API for memory or threads
id: 021e82ab-c5ca-5b66-a41b-86a5dbb702e7
name: native_api_used
description: That passes by hooks on the usual functions.
author: Detonator
level: informational
tags: [attack.execution, attack.t1106]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [NtAllocateVirtualMemory, NtProtectVirtualMemory, NtWriteVirtualMemory, NtCreateThreadEx, NtQueueApcThread, RtlCreateUserThread]
  condition: selection
---
title: Runs a project file with MSBuild
id: ceec5338-045f-5633-94d0-962574df4154
name: msbuild_project
description: A project can hold code, which a signed tool then runs.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1127.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bmsbuild(\.exe)?"? +"?\S+\.(xml|txt|csproj|proj|targets)'
  condition: selection
---
title: Starts a ClickOnce application
id: aa00e862-08c7-5192-8349-e1e8d3bdee59
name: clickonce_started
description: A signed part of Windows then installs and runs it.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1127.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'dfshim(\.dll)?,ShOpenVerb|https?://\S+\.(application|appref-ms)\b'
  condition: selection
---
title: Runs a build file with JamPlus
id: 35fdc065-bcf0-5794-83c4-b8429fc0b847
name: jamplus_started
description: The file can hold any command.
author: Detonator
level: low
tags: [attack.stealth, attack.t1127.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(^|[\\"& ])jam(plus)?\.exe\b|\.jam\b'
  condition: selection
---
title: Loads a library that it wrote
id: c52d220b-2d91-589c-baa7-056c93d9cefd
name: dropped_library_loaded
description: The library's code then runs in that process.
author: Detonator
level: informational
tags: [attack.execution, attack.t1129]
logsource:
  product: windows
  category: image_load
detection:
  selection:
    LoadedOrigin: dropped
    ImageLoaded|re|i: '(?<!\.exe)$'
  condition: selection
---
title: Starts a command through a helper of Windows
id: 41d4e7b7-b209-5f11-a716-79f362a7286a
name: started_indirectly
description: Its parent is then not a shell.
author: Detonator
level: low
tags: [attack.stealth, attack.t1202]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bforfiles\b.+/c |\bpcalua\b.+-a |conhost(\.exe)?"? +--headless|scriptrunner.+-appvscript'
  condition: selection
---
title: Runs a remote script through PubPrn
id: c4e3193c-78b0-5878-8fa0-b8b9917cf678
name: pubprn_script
description: The script that starts it is signed by Microsoft.
author: Detonator
level: high
tags: [attack.stealth, attack.t1216.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'pubprn(\.vbs)?.+script:'
  condition: selection
---
title: Runs PowerShell through SyncAppvPublishingServer
id: 3e52b8aa-2891-513b-baf5-9c0d90f58e9a
name: appv_script
description: The program that starts it is signed by Microsoft.
author: Detonator
level: high
tags: [attack.stealth, attack.t1216.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'SyncAppvPublishingServer.+;'
  condition: selection
---
title: Opens a compiled help file
id: 0d0e7f47-3c98-58d3-91f6-f4ef31cde559
name: help_file_opened
description: Its pages can run commands.
author: Detonator
level: low
tags: [attack.stealth, attack.t1218.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bhh(\.exe)?"? +\S'
  condition: selection
---
title: Runs a Control Panel item from outside the system's folder
id: 1ffc9f8e-7c6c-52ce-bb72-3686e6d5c203
name: control_panel_item
description: It is a library like any other.
author: Detonator
level: low
tags: [attack.stealth, attack.t1218.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(\bcontrol(\.exe)?"?|Control_RunDLL) +"?(?!\S*\\system32\\)\S*\\[^"]*\.cpl'
  condition: selection
---
title: Installs a connection profile with cmstp
id: 47d9f097-6213-5e29-a5f1-415be3762fd8
name: cmstp_profile
description: The profile can run commands with full rights.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bcmstp(\.exe)?"? .*\.inf'
  condition: selection
---
title: Runs a .NET program through InstallUtil
id: e30e1947-361e-5b51-878d-a07a526c062a
name: installutil_assembly
description: A signed tool then runs its code.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1218.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\binstallutil(\.exe)?"? .*(/u\b|/logfile= )'
  condition: selection
---
title: Loads a library through odbcconf
id: 07dac29c-0605-5416-acaa-aca78d14069c
name: odbcconf_library
description: A signed tool then runs its code.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.008]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bodbcconf\b.+(regsvr|[-/]f )'
  condition: selection
---
title: Runs a .NET library through regasm or regsvcs
id: 356f69f5-93ba-5c89-87e3-1a139906b5f6
name: regasm_assembly
description: A signed tool then runs its code.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1218.009]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\breg(svcs|asm)(\.exe)?"? +(/u +)?\S+\.dll'
  condition: selection
---
title: Runs a COM class through verclsid
id: 1ce97fc2-9007-53b7-9fd0-039c2195303c
name: verclsid_class
description: A signed tool then runs its code.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1218.012]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bverclsid\b.+/c '
  condition: selection
---
title: Injects a library with mavinject
id: 8acbd611-c223-5fc5-a5de-ad660628afe4
name: mavinject_library
description: A signed tool then does the injection.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.013]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bmavinject\b.+/(injectrunning|hmodule)'
  condition: selection
---
title: Opens a management console file from outside the system's folder
id: db6a986b-41ad-5a09-90d6-1ecceb4c73f9
name: console_file_opened
description: Such a file can run scripts.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1218.014]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bmmc(\.exe)?"? .*(-Embedding|\\(Users|Temp|ProgramData)\\.*\.msc)'
  condition: selection
---
title: Runs a command through an Electron application
id: f8b6b9fc-7e88-5000-a077-4a3cc61ed9e7
name: electron_launcher
description: A trusted program is then its parent.
author: Detonator
level: high
tags: [attack.stealth, attack.t1218.015]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '--(gpu-launcher|utility-cmd-prefix|renderer-cmd-prefix|browser-subprocess-path)='
  condition: selection
---
title: Runs a script in an XSL style sheet
id: 51959895-8de3-56e0-b5b2-f0957bff2e84
name: xsl_script
description: wmic or msxsl then runs its code.
author: Detonator
level: high
tags: [attack.stealth, attack.t1220]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'wmic.+/format: *[''"]?(https?:|\S+\.xsl)|\bmsxsl(\.exe)?"? +\S'
  condition: selection
---
title: Makes a COM object that can start programs or tasks
id: 3aa2a66e-ed5f-5a8b-8614-8d22473f65fc
name: com_object_used
description: Scripts act through such objects.
author: Detonator
level: informational
tags: [attack.execution, attack.t1559.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(CreateObject|ActiveXObject|-ComObject)[ (''"]+(WScript\.Shell|Shell\.Application|Schedule\.Service)'
  condition: selection
---
title: Starts a service with a tool
id: bbcc9b0e-468d-521c-a4da-7f3e1056615a
name: service_started
description: The service's command then runs as SYSTEM.
author: Detonator
level: low
tags: [attack.execution, attack.t1569.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(sc|net1?)(\.exe)?"? +(\\\\\S+ +)?start +\S|\bStart-Service\b|\bps(exec|exesvc)(64)?(\.exe)?"? +\S'
  condition: selection
---
title: Types keys as if it were the user
id: efa70b1b-cb0c-5030-ac8b-b3d0391efc86
name: keys_sent
description: It can drive any window so.
author: Detonator
level: low
tags: [attack.execution, attack.t1674]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\.SendKeys\b|SendKeys\]::Send'
  condition: selection
