# Ransom and destruction.
title: Deletes the shadow copies
id: 6ce5a1e0-adaa-5c77-8067-34936c90e5eb
name: shadow_copies_deleted
description: Earlier versions of files can then not be restored. Ransomware does this.
author: Detonator
level: critical
tags: [attack.impact, attack.t1490]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    CommandLine|re|i: 'vssadmin.+(delete +shadows|resize +shadowstorage)|shadowcopy.+delete|Win32_ShadowCopy.+(Delete|Remove)'
  condition: selection
---
title: Turns Windows recovery off
id: 2ebf45c0-d64b-56fb-90ee-9898acdbc3ef
name: recovery_disabled
description: The machine can then not repair itself at a boot.
author: Detonator
level: high
tags: [attack.impact, attack.t1490]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\bcdedit.exe'
    CommandLine|re|i: 'recoveryenabled +no|ignoreallfailures'
  condition: selection
---
title: Deletes Windows' backups
id: 87b834b9-7ba7-50a1-af2e-97e945b4346e
name: windows_backups_deleted
description: The system can then not be restored from them.
author: Detonator
level: high
tags: [attack.impact, attack.t1490]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\wbadmin.exe'
    CommandLine|contains: ' delete '
  condition: selection
---
title: Wipes the disk's free space
id: 43b34572-bbd9-59fb-898b-1e86e0588b5d
name: free_space_wiped
description: Deleted files can then not be recovered.
author: Detonator
level: medium
tags: [attack.impact, attack.t1485]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\cipher.exe'
    CommandLine|contains: ' /w'
  condition: selection
---
title: Stops a database or a backup service
id: 00ff58d7-dead-541b-aaa5-302e4ab19de4
name: windows_data_service_stopped
description: Ransomware does so to free the files that these hold open.
author: Detonator
level: medium
tags: [attack.impact, attack.t1489]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\taskkill.exe', '\net.exe', '\sc.exe']
    CommandLine|re|i: '(/im|stop) +"?(mssql|sqlservr|sqlwriter|mysql|oracle|veeam|vss\b|msexchange|backupexec)'
  condition: selection
---
title: Changes the wallpaper
id: 3048c9a8-3549-5bd7-a454-2b017ae704c2
name: wallpaper_set
description: Ransomware shows its demand there.
author: Detonator
level: low
tags: [attack.impact, attack.t1491.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: '\Control Panel\Desktop\Wallpaper'
  condition: selection
---
title: Shuts Windows down or restarts it
id: 57ee69b8-6ad1-57d5-b8ae-2274d4b3a9b0
name: windows_shutdown
description: Wipers do so when they have finished.
author: Detonator
level: medium
tags: [attack.impact, attack.t1529]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\shutdown.exe'
    CommandLine|contains|windash: [' /r', ' /s']
  condition: selection
---
title: Replaces a web site's front page
id: ea8430a5-87a6-51a2-bbdf-635141e15a3c
name: windows_site_defaced
description: Visitors then see its text.
author: Detonator
level: medium
tags: [attack.impact, attack.t1491.002]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '\\(wwwroot|htdocs)\\(index|default|iisstart)\.\w+$'
  condition: selection
---
title: Writes the machine's firmware
id: 57668de6-e411-52e3-b3ba-92254687f7e8
name: windows_firmware_written
description: That can outlast a new system, or keep the machine from starting.
author: Detonator
level: high
tags: [attack.impact, attack.t1495, attack.t1542.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(afuwin\w*|fptw(64)?|flashrom|chipsec_util)(\.exe|\.py)?"? .*(/p|-f|-w|write)\b|SetFirmwareEnvironmentVariable'
  condition: selection
---
title: Deletes or turns off an account
id: 86520147-b7c1-5774-beca-c9cc01e3feea
name: windows_account_locked
description: Its owner can then not log in.
author: Detonator
level: medium
tags: [attack.impact, attack.t1531]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'net1?(\.exe)?"? +user .+/(del|active:n)|(Remove|Disable)-(LocalUser|ADUser|ADAccount)'
  condition: selection
---
title: Formats or wipes a drive
id: 1322f515-832a-548d-ac0a-52efe6d261bc
name: windows_disk_formatted
description: All that it held is lost.
author: Detonator
level: high
tags: [attack.impact, attack.t1561.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(^|[\\"& ])format(\.com)?"? +[a-z]:|\bFormat-Volume\b|\bsdelete\w*(\.exe)?"? .*-[zc]\b'
  condition: selection
---
title: Opens a whole disk for writing
id: 9c4ae316-1d8e-501a-afbd-ae0ca3da09cd
name: partition_table_opened
description: Wipers overwrite its partition table so.
author: Detonator
level: high
tags: [attack.impact, attack.t1561.002]
logsource:
  product: windows
  category: api_call
detection:
  selection_1:
    Function: CreateFile
    Arguments|re|i: '^path=\\\\\.\\PhysicalDrive\d'
  selection_2:
    Arguments|re: '^access=0x[14c]0000000$'
  condition: all of selection_*
---
title: Puts a wallet's address on the clipboard
id: ded1f32e-6fee-5045-b2aa-715d7cf4c1b1
name: wallet_address_pasted
description: A payment that the user pastes then goes there.
author: Detonator
level: medium
tags: [attack.impact, attack.t1565.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(?s)\A(?=.*(Set-Clipboard|Clipboard\]::SetText|\| *clip\b))(?=.*\b(bc1[a-z0-9]{25,}|0x[0-9a-f]{40})\b)'
  condition: selection
