# Gaining rights.
title: Takes on another process's identity
id: d4c78cfd-2f5b-501f-9c00-8f53ddfef69e
name: token_impersonated
description: It acts with a token that it copied.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1134.001]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [ImpersonateLoggedOnUser, ImpersonateNamedPipeClient]
  condition: selection
---
title: Starts a process with another token
id: 3fb13f31-385d-5a7e-91a3-0549cabf1e8b
name: started_with_token
description: The process runs as that user.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1134.002]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [CreateProcessWithTokenW, CreateProcessAsUser]
  condition: selection
---
title: Logs on with a name and a password
id: 703154ee-a35f-55ff-be2f-4c72ff14f1e1
name: token_made
description: It can then act as that user.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1134.003]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [LogonUser, CreateProcessWithLogonW]
  condition: selection
---
title: Adds to an account's SID history
id: 9e9ed9d8-5526-5732-960a-3425a5eb042d
name: sid_history_changed
description: The account gains another's rights unseen.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.t1134.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'sid::(add|patch)|Add-ADDBSidHistory'
  condition: selection
---
title: Writes C:\Program.exe
id: ab96d3e7-c5d9-535f-b87f-b62723ac73ec
name: unquoted_path_taken
description: Windows starts it for any unquoted path under Program Files.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.t1574.009]
logsource:
  product: windows
  category: file_event
detection:
  selection:
    TargetFilename|re|i: '^C:\\Program( Files\\Common)?\.exe$'
  condition: selection
---
title: Looks for services whose files it may replace
id: 31e826f5-db30-594e-8352-222499975e25
name: weak_services_searched
description: Its own program would then run as SYSTEM.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1574.010]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Get-ModifiableServiceFile|Install-ServiceBinary|accesschk\w*(\.exe)?"? .*-\w*w'
  condition: selection
---
title: Points an existing service at another program
id: de8533fe-ce66-5f61-aa3a-5ac18ce46c66
name: service_redirected
description: That program then runs as SYSTEM.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1574.011]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bsc(\.exe)?"? +(config.+binPath|failure.+command) *=|(reg(\.exe)?"? +add|Set-ItemProperty).+\\Services\\.+(ImagePath|FailureCommand)'
  condition: selection
---
title: Starts a container with the host's drive or its Docker pipe
id: a6d7a8ed-ee47-5c50-b5a3-b702eaaf069f
name: windows_container_escape
description: Its programs can then change the host.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1611]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'docker(\.exe)?"? +run.+(-v +"?[a-z]:\\:|pipe\\docker_engine)'
  condition: selection
