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
