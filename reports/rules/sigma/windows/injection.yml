# Code that runs in another process, or from memory alone.
title: Writes into another process's memory
id: a016bee3-639c-58bb-bca7-df22790577b0
name: process_written
description: Debuggers do so, and so does malware that hides in another program.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1055]
logsource:
  product: windows
  category: process_injection
detection:
  selection:
    Technique: write
  condition: selection
---
title: Makes another process load a library
id: a967a12f-028e-5796-bf12-18c89a3c957f
name: windows_library_injected
description: It starts a thread there at LoadLibrary.
author: Detonator
level: high
tags: [attack.stealth, attack.t1055.001]
logsource:
  product: windows
  category: create_remote_thread
detection:
  selection:
    StartFunction|startswith: [LoadLibrary, LdrLoadDll]
  condition: selection
---
title: Writes code into another process and starts it there
id: 72f47231-17d7-5df2-accd-d0968c1db3cb
name: code_injected
description: What the code does is then that program's doing.
author: Detonator
level: high
tags: [attack.stealth, attack.t1055.002]
logsource:
  product: windows
  category: process_injection
detection:
  selection:
    Technique: remote-thread
    Steps: [write, write_image, map]
  condition: selection
---
title: Redirects another process's thread to code that it wrote there
id: 73b5b62c-e2f7-5bf9-96aa-497adcbd1a85
name: thread_hijacked
description: What the code does is then that program's doing.
author: Detonator
level: high
tags: [attack.stealth, attack.t1055.003]
logsource:
  product: windows
  category: process_injection
detection:
  selection:
    Technique: thread-hijack
    Steps: [write, write_image, map]
  condition: selection
---
title: Queues its code to another process's thread
id: 1c88a1c4-e2ff-5fcd-9db6-7f5231c7799c
name: apc_injected
description: The thread runs it as an asynchronous procedure call.
author: Detonator
level: high
tags: [attack.stealth, attack.t1055.004]
logsource:
  product: windows
  category: process_injection
detection:
  selection:
    Technique: apc
  condition: selection
---
title: Hollows out a process
id: d781177b-cbaa-53c7-b317-bd63fa8e6bed
name: process_hollowed
description: It starts a program, and puts another in its place before it runs.
author: Detonator
level: critical
tags: [attack.stealth, attack.t1055.012]
logsource:
  product: windows
  category: process_injection
detection:
  selection:
    Technique: hollowing
  condition: selection
---
title: Loads a .NET assembly from memory
id: 3dd69781-53d8-5c7a-8cf8-8d5e37a34aaf
name: assembly_loaded
description: No file is left for a scanner to find.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1620]
logsource:
  product: windows
  category: program_in_memory
detection:
  selection:
    Form: assembly
    Downloaded: false
  condition: selection
---
title: Runs a downloaded program straight from memory
id: c47fc912-3132-576a-bd6a-99fdd2ba0729
name: download_loaded
description: No file is left for a scanner to find.
author: Detonator
level: high
tags: [attack.stealth, attack.t1620, attack.t1105]
logsource:
  product: windows
  category: program_in_memory
detection:
  selection:
    Form: [assembly, image]
    Downloaded: true
  condition: selection
---
title: Makes memory executable from a script
id: 57876f7c-2ed5-536c-82c8-2f171a1035f1
name: script_makes_code
description: That is how a script runs machine code.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1620]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [VirtualAlloc, VirtualProtect]
    Arguments: [protection=0x40, protection=0x20]
    Image|endswith: '\powershell.exe'
  condition: selection
