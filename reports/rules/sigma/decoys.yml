# The files of a recipe's decoys/ folder.
title: Reads a decoy file
id: 56879bea-534a-5fe8-b335-fc2db1fe76b1
name: decoy_read
description: The image's recipe left this file as bait, and no honest work needs it.
author: Detonator
level: medium
tags: [attack.collection, attack.t1005]
logsource:
  category: file_access
detection:
  selection:
    Decoy: true
    Operation: read
  condition: selection
---
title: Changes or renames a decoy file
id: 9da1c97f-d78a-59da-a84b-d3be885b33e1
name: decoy_changed
description: The image's recipe left this file as bait, and no honest work needs it.
author: Detonator
level: high
tags: [attack.impact, attack.t1565.001]
logsource:
  category: file_event
detection:
  selection:
    Decoy: true
  condition: selection
---
title: Deletes a decoy file
id: 9d4e1af0-9a74-59c5-961f-26821fa03c7c
name: decoy_deleted
description: The image's recipe left this file as bait, and no honest work needs it.
author: Detonator
level: high
tags: [attack.impact, attack.t1485]
logsource:
  category: file_delete
detection:
  selection:
    Decoy: true
  condition: selection
