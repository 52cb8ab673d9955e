# What a page did in the browser, and what a macro went for.
title: Asks for a password
id: 215f7327-2335-58f8-afc4-e1329902caca
name: password_form
description: The page has a login form.
author: Detonator
level: informational
tags: [attack.credential-access, attack.t1056.003]
logsource:
  category: browser
detection:
  selection:
    Action: password-form
  condition: selection
---
title: Sends the password that is typed into it
id: ec946cd3-345e-530f-9116-e867083e42c5
name: typed_password_sent
description: The simulated user typed a marked password, and the page sent it. An honest login form does that too.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1056.003]
logsource:
  category: browser
detection:
  selection:
    Action: bait-sent
  condition: selection
---
title: Takes a password under false pretences
id: ff7176f1-a6d7-50ce-b975-cd542d727dd7
name: password_phished
description: The page sent the marked password. It is a file, or was reached by a QR code, or passes for a brand
  that it does not belong to.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1056.003, attack.initial-access, attack.t1566.002]
logsource:
  category: browser
detection:
  selection:
    Action: bait-sent
  lure_file:
    PageUrl|startswith: ['file:', 'blob:', 'data:']
  lure_code:
    How: qr
  lure_title:
    Brand|exists: true
  lure_domain:
    Imitates|exists: true
  condition: selection and 1 of lure_*
---
title: Shows a brand's login form on another site
id: e2cbfbba-8395-5e40-944c-370fae753a4f
name: login_page_passes_for_brand
description: The page's title or domain names a brand, and the site is not that brand's.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: browser
detection:
  selection:
    Action: password-form
  lure_title:
    Brand|exists: true
  lure_domain:
    Imitates|exists: true
  condition: selection and 1 of lure_*
---
title: Is on a look-alike domain
id: e65f5438-7559-51c0-ab3e-055d43e6d141
name: page_on_look_alike
description: The page's domain imitates a brand's.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: browser
detection:
  selection:
    Action: page
    Imitates|exists: true
  condition: selection
---
title: Puts a command on the clipboard
id: 11d06f30-bad4-5d70-a346-bac071e46da1
name: command_copied
description: Installation guides do this too.
author: Detonator
level: low
tags: [attack.execution, attack.t1204.004]
logsource:
  category: browser
detection:
  selection:
    Action: pasted
  condition: selection
---
title: Talks the user into pasting a command
id: 49349398-f0e0-5427-9106-a9cfb2c2e429
name: command_lure
description: The page put a command on the clipboard, and says that it is a check or a repair.
author: Detonator
level: high
tags: [attack.execution, attack.t1204.004]
logsource:
  category: browser
detection:
  selection:
    Action: pasted
    PageText|re|i: '\bWin(dows)?( key| button)?\W{0,5}\+\W{0,5}[RX]\b|robot|human|captcha|verif|\bRun (box|dialog)|to fix\b'
  condition: selection
---
title: Puts together an archive or a program in the browser
id: 2e4ff1b2-2991-5163-b356-2eda9426436d
name: page_assembles_file
description: No filter on the network sees a download, since the page itself makes the bytes.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1027.006]
logsource:
  category: browser
detection:
  selection:
    Action: assembled
    Name|re|i: '\.(zip|7z|rar|gz|iso|img|vhdx?|exe|scr|com|bat|cmd|vb[se]|jse?|wsf|hta|lnk|ps1|msi|dll|cpl|jar|sh|elf)$'
  condition: selection
---
title: Starts a command from a macro
id: c1598907-54ff-5099-9327-54b48e24a1e1
name: macro_runs_command
description: The command was taken out, and detonated by itself.
author: Detonator
level: medium
tags: [attack.execution, attack.t1059.005, attack.t1204.002]
logsource:
  category: macro_call
detection:
  selection:
    Action: command
  condition: selection
---
title: Runs a downloader macro
id: 31fb39f2-cdf4-5009-8343-a1473d91c337
name: macro_downloads_and_runs
description: A document has no honest reason to do both.
author: Detonator
level: high
tags: [attack.execution, attack.t1059.005, attack.t1204.002, attack.t1105]
logsource:
  category: macro_call
detection:
  selection:
    Action: command
  by_itself:
    Fetches: true
  by_command:
    Text|contains: '://'
    Text|re|i: '\b(cmd|powershell|pwsh|mshta|[cw]script|rundll32|regsvr32|certutil|bitsadmin|msiexec|curl|wget|bash|sh)\b'
  condition: selection and 1 of by_*
---
title: Asks for a URL from a macro
id: b6ed5e14-8987-577c-b58d-5d8950f7610b
name: macro_fetches_url
description: Spreadsheets fetch prices and rates this way too.
author: Detonator
level: low
tags: [attack.command-and-control, attack.t1105]
logsource:
  category: macro_call
detection:
  selection:
    Action: url
  condition: selection
---
title: Writes a program or a script from a macro
id: 29e64277-bd2c-52c7-a07c-9f461de66c0f
name: macro_writes_program
description: The file is one that Windows runs.
author: Detonator
level: medium
tags: [attack.execution, attack.t1059.005, attack.t1204.002]
logsource:
  category: macro_call
detection:
  selection:
    Action: file
    Text|re|i: '\.(exe|scr|com|bat|cmd|vb[se]|jse?|wsf|hta|lnk|ps1|msi|dll|cpl|jar|sh|elf)$'
  condition: selection
