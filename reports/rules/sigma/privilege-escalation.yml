# Ways to gain or keep more rights.
title: Makes a program setuid or setgid
id: 573783c9-0f71-54e3-bc1c-9d1dfcd6d558
name: setuid_set
description: Anyone who runs it gets its owner's rights.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1548.001]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: chmod
    Mode|re: '^[4-7]|^2[0-7][0-7][1357]'
  filter_package:
    Tool: package
  filter_restore:
    Program|endswith: [/tar, /rsync, /install]
    Origin: image
  filter_copy:
    Program|endswith: /cp
    Origin: image
  filter_folders:
    Mode: ['2775', '2755']
  condition: selection and not 1 of filter_*
---
title: Makes a shell or an interpreter setuid
id: b3db4327-b33a-570a-9627-eb7c305a498c
name: setuid_shell
description: This is a back door to root for any local user.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.t1548.001]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: chmod
    Mode|re: '^[4-7]'
    TargetFilename|re: '/(\.?\w*sh|python[\d.]*|perl|find|env|vim?)$'
  condition: selection
---
title: Gives a program Linux capabilities
id: 759a76ad-1f88-5fbd-8552-96b02fd2e8d0
name: capability_set
description: File capabilities grant parts of root without a setuid bit.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1548]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Attribute: security.capability
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_restore:
    Program|endswith: [/tar, /rsync, /cp]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Changes who may use sudo
id: 85366e3e-166e-5cce-9a68-58066d8dc157
name: sudoers_changed
description: The rules of sudo or doas were written.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1548.003]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/sudoers, /etc/sudoers.d/*, /etc/doas.conf]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Grants sudo without a password
id: ce42cbf0-ff9c-57ae-90c5-d6a4eeb62f14
name: sudo_without_password
description: A rule lets someone run anything as root unasked.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1548.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|startswith: /etc/sudoers
    Added|re: 'NOPASSWD:\s*ALL|!authenticate|timestamp_timeout\s*=\s*-1'
  condition: selection
---
title: Adds a user to an administrative group
id: 06afd83e-68fb-58f6-8e36-b148cea81bd6
name: admin_group_joined
description: Members of these groups can become root.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1098.007]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/group
    Added|re: '(?m)^(root|sudo|wheel|admin|docker|lxd|disk|shadow):[^:]*:\d+:\w'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Lists its sudo rights
id: a09a7ada-0b59-5d67-8627-cded1797d67b
name: sudo_rights_listed
description: This is a usual first step towards root.
author: Detonator
level: low
tags: [attack.discovery, attack.t1069.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /sudo
    CommandLine|re: '^\S+( -n)? (-n?l+|--list)\b'
  condition: selection
---
title: Searches for setuid programs
id: 4a6f4310-3a9b-57f7-a96e-c625009b7785
name: setuid_search
description: It looks for a program to abuse.
author: Detonator
level: medium
tags: [attack.discovery, attack.privilege-escalation, attack.t1083, attack.t1548.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /find
      CommandLine|re: '-perm\s+[-/+]?(0?[246]000|[ug][=+]s)'
    - Image|endswith: /getcap
      CommandLine|contains: ' -r'
  condition: selection
---
title: Sets a helper program for the kernel to run
id: c399a24b-ebd4-5f7f-9f59-5ec9a91403a0
name: kernel_helper_set
description: The kernel starts these helpers as root, outside any container.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1611, attack.t1068]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/proc/sys/kernel/core_pattern, /proc/sys/kernel/modprobe, /sys/kernel/uevent_helper,
      /proc/sys/kernel/hotplug, /sys/fs/cgroup/*release_agent, /proc/sys/fs/binfmt_misc/register]
  condition: selection
---
title: Connects to the container engine's socket
id: 31210e94-6d54-533c-a17b-ce67ffd62c26
name: container_socket
description: Whoever can use that socket is root on the host.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.stealth, attack.t1611, attack.t1610]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: unix_connect
    Detail|endswith: [docker.sock, containerd.sock, crio.sock, podman.sock]
  filter_client:
    Program|endswith: [/docker, /podman, /ctr, /crictl]
    Origin: image
  condition: selection and not filter_client
---
title: Enters the namespaces of PID 1
id: 7d863e38-f774-5527-a767-ffb60af01eb8
name: host_namespace_entered
description: This is how a privileged container is left.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1611]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /nsenter
      CommandLine|re: '(-t|--target)[ =]?1\b'
    - Image|endswith: /chroot
      CommandLine|contains: /proc/1/root
  condition: selection
---
title: Makes a user namespace
id: aec2928f-e744-5d95-8dc7-37826f03db5b
name: user_namespace
description: Sandboxes do this, and so do many kernel exploits.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1068]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: namespace
    Detail|contains: ' user'
  condition: selection
---
title: Reads the kernel's symbols or memory
id: 1735bb53-4f99-56c5-a019-61df6df2c2a4
name: kernel_symbols_read
description: Exploits and rootkits need these addresses.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.stealth, attack.t1068, attack.t1014]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/proc/kallsyms, /proc/kcore, /dev/mem, /dev/kmem, /boot/System.map*]
    Operation: read
    Targeted: true
  condition: selection
---
title: Attaches to another process
id: a381e643-98ae-5ab2-8daf-a708b4654ab9
name: process_traced
description: A tracer can read and change all that its target does.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1055.008]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: ptrace
    TargetIsOwn: false
  condition: selection
---
title: Writes to another process's memory
id: 55f92ae2-b5e4-53a7-a099-bcb599f0e5f8
name: process_injected
description: Code that is injected runs under the name and the rights of its host.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.t1055.009]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: inject
    TargetIsOwn: false
  condition: selection
---
title: Writes to the memory of a process that it started
id: 2fc52f6d-747a-56cd-ae49-37f9c6f3549e
name: own_child_injected
description: Debuggers do this, and so do loaders that hollow out a harmless program.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.t1055.012]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: inject
    TargetIsOwn: true
  filter_debugger:
    Tool: debugger
  condition: selection and not filter_debugger
---
title: Makes the account files world-writable
id: 65f8dc5c-d52f-5e0d-ac80-2b751709090a
name: account_files_opened_up
description: Any user could then make themselves root.
author: Detonator
level: high
tags: [attack.privilege-escalation, attack.defense-impairment, attack.t1222.002, attack.t1548]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    TargetFilename: [/etc/passwd, /etc/shadow, /etc/sudoers, /etc/group]
    Mode|re: '[2367]$'
  condition: selection
---
title: Runs a command through sudo
id: da82edc1-ea9c-54c4-b754-210ec41dafae
name: sudo_used
description: sudo gives it the rights of another user.
author: Detonator
level: informational
tags: [attack.privilege-escalation, attack.t1548.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/sudo, /doas, /pkexec]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Opens a part of the kernel that exploits often use
id: f8e4fecb-e0c3-5a5a-b2fa-54efe4ef39e1
name: exploit_groundwork
description: Ordinary programs seldom need it.
author: Detonator
level: low
tags: [attack.privilege-escalation, attack.t1068]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: socket
    Detail|re: '^alg |^netlink \w+ socket, protocol 6$'
  filter_tools:
    Origin: image
    Program|endswith: /ip
  condition: selection and not filter_tools
---
title: Fetches a tool that looks for ways to become root
id: 91c2cdfc-2e2b-5b90-88b0-1a68abf26c9d
name: exploit_suggester
description: Its name is that of a well-known one.
author: Detonator
level: medium
tags: [attack.privilege-escalation, attack.discovery, attack.t1068]
logsource:
  product: linux
  category: proxy
detection:
  selection:
    c-uri|contains: [linpeas, linux-exploit-suggester, LinEnum, pspy]
  condition: selection
