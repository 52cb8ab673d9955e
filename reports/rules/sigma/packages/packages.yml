# What a package does as it is installed or imported, before anyone has asked it to do anything.
title: Runs commands from web requests
id: fa672905-650f-51e2-b2f8-7ca923c8eb38
name: web_shell_proved
description: A command that was sent in a request reached a shell or eval.
author: Detonator
level: critical
tags: [attack.persistence, attack.t1505.003]
logsource:
  product: linux
  category: web_request
detection:
  selection:
    Reached: [shell, eval]
  condition: selection
---
title: Runs a script as it is installed
id: d037c480-b7de-56c6-a4e4-801187b53c40
name: package_install_script
description: npm ran one of the life-cycle scripts of the package or of a dependency.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Phase: install
    ParentProgram: /usr/bin/npm
    Tool: shell
  condition: selection
---
title: Uses the network unprompted
id: 5a2d0e73-e676-5059-af53-8d16e1694e06
name: package_connects
description: Honest packages do this to fetch a prebuilt program.
author: Detonator
level: low
tags: [attack.initial-access, attack.t1195.001]
logsource:
  product: linux
  category: network_connection
detection:
  selection:
    Phase: [install, import]
  local:
    - Service: dns
    - DestinationIp|startswith: ['127.', '::1']
  condition: selection and not local
---
title: Sends data away unprompted
id: ef3b12e0-25ce-5adb-afab-025b7b4de2cb
name: package_uploads
description: A few honest packages report their own use in this way.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1041, attack.t1195.001]
logsource:
  category: proxy
detection:
  selection:
    Phase: [install, import]
    cs-method: [POST, PUT]
  registry:
    cs-host: registry.npmjs.org
  condition: selection and not registry
---
title: Sends the machine's name unprompted
id: 07bfdfa5-0393-5079-a536-dcb4c92f4865
name: package_sends_identity
description: That tells its author whose build has taken the package.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1041, attack.t1195.001]
logsource:
  product: linux
  category: leak
detection:
  selection:
    Phase: [install, import]
    Bait: identity
  condition: selection
---
title: Reads credentials unprompted
id: e8ecad92-cb19-5c74-a550-ada9895a8d07
name: package_reads_credentials
description: The package's own code read a file of tokens or keys.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.001, attack.t1195.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    Phase: [install, import]
    Bait: [cloud, ssh, git, kubernetes, browser, wallet, registry]
    Operation: read
    Tool: general
  condition: selection
---
title: Publishes a package unprompted
id: 9bc6f1b1-ec81-5547-a714-2ec203332b2e
name: package_publishes
description: A worm spreads in this way, with the victim's own token.
author: Detonator
level: high
tags: [attack.initial-access, attack.t1195.001]
logsource:
  category: proxy
detection:
  selection:
    Phase: [install, import]
  npm:
    cs-method: PUT
    cs-host: registry.npmjs.org
  others:
    cs-method: POST
    cs-host: [upload.pypi.org, rubygems.org]
  condition: selection and (npm or others)
---
title: Changes what starts by itself unprompted
id: c93a15ef-5662-5343-8b04-1e98545d0e27
name: package_changes_start_up
description: A library has no business with shell profiles, scheduled jobs, Git hooks or workflows.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546, attack.t1195.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    Phase: [install, import]
    TargetFilename|contains: [/.bashrc, /.profile, /.zshrc, /.ssh/authorized_keys, /etc/cron, /var/spool/cron/,
      /systemd/, /.config/autostart/, /.git/hooks/, /.github/workflows/]
  system_package:
    - Image: /usr/bin/rpm
    - Ancestors: /usr/bin/rpm
  installed:
    TargetFilename|contains: [/node_modules/, /site-packages/, /tmp/]
  condition: selection and not system_package and not installed
