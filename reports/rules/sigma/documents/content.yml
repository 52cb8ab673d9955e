# What acts by itself in a document, as far as reading it shows.
title: Has macros
id: b13f7a43-1cf5-5860-8461-6a835043b6a8
name: macro_present
description: Their source is in the report.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.005]
logsource:
  category: active_content
detection:
  selection:
    Kind: [macro, xlm]
  condition: selection
---
title: Has a macro that starts by itself and runs a program
id: d54a3679-72cf-529b-92e4-0f4033328726
name: macro_starts_program
description: Its source names a way to start a program, and the document starts a macro when it is opened.
author: Detonator
level: medium
tags: [attack.execution, attack.t1059.005, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: macro
    Automatic: true
    Text|re|i: '(?<![.\w])Shell\b[ (]+\S|WScript\.Shell|Shell\.Application|ShellExecute|Win32_Process|WinExec'
  condition: selection
---
title: Has a macro that starts by itself and loads more code
id: f93fb7b2-5c05-566e-b3a5-90cb99505a0e
name: macro_loader
description: Its source both starts a program and downloads one or calls a script host; or it runs code in memory.
author: Detonator
level: high
tags: [attack.execution, attack.t1059.005, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: macro
    Automatic: true
  runs:
    Text|re|i: '(?<![.\w])Shell\b[ (]+\S|WScript\.Shell|Shell\.Application|ShellExecute|Win32_Process|WinExec'
  fetches:
    Text|re|i: 'URLDownloadToFile|\.SaveToFile|\b(powershell|mshta|certutil|bitsadmin|regsvr32|curl|wget)\b'
  in_memory:
    Text|re|i|s: 'VirtualAlloc.*(CreateThread|CreateRemoteThread|CallWindowProc|Enum\w+)'
  condition: selection and (runs and fetches or in_memory)
---
title: Has an Excel 4 macro that runs a program or a library
id: 9b6c423d-998d-5e4b-aa95-04ec21db1256
name: xlm_starts_program
description: Honest workbooks have long since moved to VBA.
author: Detonator
level: high
tags: [attack.execution, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: xlm
    Text|re|i: '\b(EXEC|CALL|REGISTER)\(|URLDownloadTo'
  condition: selection
---
title: Has an Excel 4 macro that spells out its own formulas
id: 36dd5c20-e62c-507e-9d29-42e33de99b7a
name: xlm_writes_itself
description: The real formulas appear only as it runs.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027]
logsource:
  category: active_content
detection:
  selection:
    Kind: xlm
    Text|contains|all: [FORMULA, CHAR(]
  condition: selection
---
title: Has a DDE link that starts a command
id: 8929d837-3179-5506-a98e-5e75735db534
name: dde_starts_program
description: Office runs the command when it updates the link.
author: Detonator
level: high
tags: [attack.execution, attack.t1559.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: dde
    Text|re|i: '\b(cmd|powershell|pwsh|mshta|[cw]script|rundll32|regsvr32|certutil|bitsadmin|msiexec|curl|wget|bash|sh|calc|msexcel)\b'
  condition: selection
---
title: Has a DDE link
id: 5c822e71-3bbd-587e-965d-3f75e6d3f116
name: dde_present
description: It takes data from another program, which Office starts if need be.
author: Detonator
level: low
tags: [attack.execution, attack.t1559.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: dde
  condition: selection
---
title: Has an action that starts a command
id: 5499b809-35e4-5129-b7ac-853f12ee526a
name: action_starts_command
description: The viewer runs it, at most after a question.
author: Detonator
level: high
tags: [attack.execution, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: launch
    Format: pdf
    Text|re|i: '(?<![.\w-])(cmd|powershell|pwsh|mshta|[cw]script|rundll32|regsvr32|certutil|bitsadmin|msiexec|curl|wget|bash|sh)(\.exe)?(\s|$)'
  condition: selection
---
title: Is a shortcut to a program on another computer
id: f1c2d5da-79ce-571a-8604-3d9fb56450cf
name: shortcut_to_remote_program
description: Opening it runs that program.
author: Detonator
level: high
tags: [attack.execution, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: launch
    Format: shortcut
    Text|re|i: '^(file:/*)?(\\\\|//)\w.*\.(exe|scr|com|bat|cmd|vb[se]|jse?|wsf|hta|lnk|ps1|msi|dll|cpl|jar|sh|elf)$'
  condition: selection
---
title: Has an action that opens a program
id: ab2559da-5b54-5919-b81c-d5df1ee81a6e
name: action_opens_program
description: The viewer runs it, at most after a question.
author: Detonator
level: medium
tags: [attack.execution, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: launch
    Format: [pdf, shortcut]
    Text|re|i: '\.(exe|scr|com|bat|cmd|vb[se]|jse?|wsf|hta|lnk|ps1|msi|dll|cpl|jar|sh|elf)(\s|$)'
  condition: selection
---
title: Has JavaScript in a PDF
id: 0ad5d785-8312-5551-8a4c-3b8e47f021aa
name: pdf_javascript
description: Forms use it to check their fields.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.007]
logsource:
  category: active_content
detection:
  selection:
    Kind: javascript
    Format: pdf
  condition: selection
---
title: Has JavaScript that opens an attachment or hides its code
id: bf21c5b7-37b3-594a-a642-39f43974a0a6
name: pdf_javascript_attacks
description: A form has no need to start a file, or to decode and run more code.
author: Detonator
level: medium
tags: [attack.execution, attack.t1059.007]
logsource:
  category: active_content
detection:
  selection:
    Kind: javascript
    Format: pdf
    Text|re|i: 'exportDataObject.*nLaunch\W+[12]|(%u[0-9a-f]{4}){4}|eval\s*\(\s*(unescape|String\.fromCharCode)'
  condition: selection
---
title: Has an equation with a command in it
id: 847c087f-c146-55ab-b35c-f95ac873b220
name: equation_holds_command
description: The old equation editor can be made to run what follows a long font name.
author: Detonator
level: high
tags: [attack.execution, attack.t1203]
logsource:
  category: active_content
detection:
  selection:
    Kind: object
    Name|startswith: Equation
    Text|re|i: '\b(cmd|powershell|mshta|regsvr32|msiexec|certutil|calc)(\.exe| [/-]| http)|URLDownloadTo'
  condition: selection
---
title: Has a program or a script inside a document
id: a4414aa6-230f-5fed-bfb0-f13e0e1c16c6
name: document_holds_program
description: A double click on its icon runs it.
author: Detonator
level: medium
tags: [attack.execution, attack.t1204.002]
logsource:
  category: active_content
detection:
  selection:
    Kind: file
    Format: [office, rtf, onenote, pdf, calendar]
  by_name:
    Name|re|i: '\.(exe|scr|com|bat|cmd|vb[se]|jse?|wsf|hta|lnk|ps1|msi|dll|cpl|jar|sh|elf)$'
  by_type:
    Text|startswith: [PE32, ELF]
  condition: selection and 1 of by_*
---
title: Has a program or a script attached
id: 2f0de76e-6ca9-54c9-952b-32f22d3f09ba
name: program_attached
description: Most mail gateways refuse these.
author: Detonator
level: low
tags: [attack.initial-access, attack.t1566.001]
logsource:
  category: active_content
detection:
  selection:
    Kind: file
    Format: mail
    Name|re|i: '\.(exe|scr|com|bat|cmd|vb[se]|jse?|wsf|hta|lnk|ps1|msi|dll|cpl|jar|sh|elf)$'
  condition: selection
---
title: Carries an archive or a program inside a page
id: e5bc2434-a1f0-502e-9183-9fd5460e9dbc
name: page_holds_file
description: No filter on the network sees a download, since the page itself has the bytes.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.006]
logsource:
  category: active_content
detection:
  selection:
    Kind: file
    Format: [html, svg]
    Text|contains: [archive, executable, ISO 9660, shortcut]
  condition: selection
---
title: Is a file with a login form that posts to a site
id: 2509668b-8646-5fd9-903b-a47aa9389496
name: file_asks_for_password
description: An honest login form is served by its own site.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1056.003]
logsource:
  category: active_content
detection:
  selection:
    Kind: password-form
    Text|startswith: ['http:', 'https:', //]
  condition: selection
---
title: Is a picture whose script opens a site or decodes more code
id: caa2e1c9-110d-5dc6-8709-3e81311978d4
name: svg_moves_on
description: Filters take an SVG for a harmless picture.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.017]
logsource:
  category: active_content
detection:
  selection:
    Kind: javascript
    Format: svg
    Text|re: '\blocation(\.href)?\s*=[^=]|location\.(replace|assign)\(|\b(atob|eval)\('
  condition: selection
