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
  selection_fetch:
    ScriptBlockText|re|i: '\.Download(String|File|Data)|Invoke-(WebRequest|RestMethod)|Start-BitsTransfer|\b(iwr|irm) '
  selection_run:
    ScriptBlockText|re|i: '\biex\b|Invoke-Expression|Start-Process|Assembly\]::Load'
  condition: all of selection_*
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
