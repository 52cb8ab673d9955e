# Running code that the sample fetched, wrote or keeps off the disk.
title: Starts an interpreter that reads its program from a pipe
name: piped_interpreter
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/sh, /dash, /bash, /zsh, /ksh, /ash, /python*, /perl]
    StandardInput: pipe
    CommandLine|re: '^\S+( -[^c\s]*)*( -s .*)?$'
  condition: selection
---
title: Starts a download tool
name: fetcher_started
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/curl, /wget, /tftp, /ftpget]
  condition: selection
---
title: Pipes a download into a shell
id: d0906d99-142a-5328-8193-a45daa72341f
name: download_piped_to_shell
description: Code from the network runs without ever being a file. Some installers do this too.
author: Detonator
level: medium
tags: [attack.execution, attack.command-and-control, attack.t1059.004, attack.t1105]
correlation:
  type: temporal
  rules: [fetcher_started, piped_interpreter]
  group-by: [ParentProcessGuid]
  timespan: 5s
---
title: Saves a download
name: download_saved
logsource:
  category: file_content
detection:
  selection:
    - Downloaded: true
    - Image|endswith: [/curl, /wget, /tftp, /ftpget]
  condition: selection
---
title: Makes a file executable
name: made_executable
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: chmod
    Mode|re: '^.[1357]'
  condition: selection
---
title: Starts a program that it wrote
name: own_program_started
logsource:
  category: process_creation
detection:
  selection:
    Origin: [dropped, downloaded]
  condition: selection
---
title: Starts a program that it downloaded
id: 6c2815d0-9029-577a-b6be-11804d06c4c2
name: download_chmod_run
description: It saved a download, made it executable and ran it, which is the whole work of a dropper.
author: Detonator
level: high
tags: [attack.execution, attack.command-and-control, attack.t1105, attack.t1204.002]
correlation:
  type: temporal_ordered
  rules: [download_saved, made_executable, own_program_started]
  aliases:
    file:
      download_saved: TargetFilename
      made_executable: TargetFilename
      own_program_started: Program
  group-by: [file]
  timespan: 1d
---
title: Runs downloaded code
id: c3553b3d-d906-5125-998e-a53b2b365073
name: download_run
description: The bytes of the program or script came from the network.
author: Detonator
level: medium
tags: [attack.execution, attack.command-and-control, attack.t1105, attack.t1059]
logsource:
  category: process_creation
detection:
  selection:
    Origin: downloaded
  condition: selection
---
title: Runs a program that it wrote
id: bb27c3a2-6090-5ff0-9c06-c6733a81af47
name: dropped_program_run
description: Builds and installers do this too.
author: Detonator
level: low
tags: [attack.execution, attack.t1204.002]
logsource:
  category: process_creation
detection:
  selection:
    Origin: dropped
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Runs a program from shared memory
id: f14a0d0a-2807-5c29-af06-b9e9c84efcea
name: shared_memory_program
description: Nothing ordinary is installed in /dev/shm, and it is gone after a reboot.
author: Detonator
level: high
tags: [attack.execution, attack.defense-evasion, attack.t1059, attack.t1564]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Program|startswith: [/dev/shm/, /run/shm/, /dev/mqueue/]
  condition: selection
---
title: Runs a program that exists only in memory
id: 04008be1-b323-5392-ad58-7f9aa3e0ea3a
name: memory_only_program
description: It was started from a memfd, so no file scanner sees it.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1620, attack.t1027.011]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Fileless: memfd
  condition: selection
---
title: Runs a program whose file is already deleted
id: 43ca0183-a87b-5b5d-870f-fd20d7810a54
name: deleted_program
description: It was opened, removed and then started through the descriptor.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1070.004, attack.t1620]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Fileless: deleted
  condition: selection
---
title: Makes memory both writable and executable
id: 9c103cd0-fc91-5be5-95be-d4abbbda0631
name: writable_code
description: Packers and shellcode loaders need this, and so do JIT compilers.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1027.002, attack.t1620]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: code
    Detail|contains: writable and executable
  condition: selection
---
title: Runs a program that it wrote through the dynamic loader
id: d013ce2a-d155-5731-ac56-0fe6f84d71ed
name: loader_proxy
description: This gets round a missing execute bit.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1218]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|contains: /ld-linux
    CommandLine|re: '^\S+ (\./|/tmp/|/var/tmp/|/dev/shm/)'
  filter_launcher:
    Cause: sample
  condition: selection and not filter_launcher
---
title: Runs Python or Perl code from a command line
id: 685fc2cc-426c-52da-88ab-eeea54920eaa
name: interpreter_one_liner
description: The code is in the arguments, not in a file.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.006]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/python*, /perl]
    CommandLine|re: '^\S+ -[ce] '
  condition: selection
---
title: Fetches and evaluates code in one line
id: a4e8b34d-7fc3-576d-8ee0-adfe6a1e67a4
name: fetching_one_liner
description: An interpreter was told to run whatever a URL gives.
author: Detonator
level: high
tags: [attack.execution, attack.command-and-control, attack.t1059.006, attack.t1105]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/python*, /perl, /php]
    CommandLine|re: '(exec|eval)\s*\(.{0,120}(urlopen|requests\.get|LWP|file_get_contents)'
  condition: selection
---
title: Detaches a program that it wrote from the login session
id: c8040602-c653-586a-b82a-9d3d06b5bbae
name: detached
description: It will go on after whoever started it has gone.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1564.011]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Origin: [dropped, downloaded]
    ParentImage|endswith: [/nohup, /setsid]
  condition: selection
---
title: Runs a command as a transient systemd unit
id: cde0d1cf-6b1e-5652-ac86-7c1829ac98db
name: transient_service
description: The command then looks like one of the system's services.
author: Detonator
level: medium
tags: [attack.execution, attack.t1569, attack.t1053.006]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /systemd-run
  condition: selection
---
title: Runs or looks for a C compiler
id: 2507ec07-b35d-5d71-822a-7002074f12ba
name: compiler_wanted
description: Some samples build their payload on the victim.
author: Detonator
level: informational
tags: [attack.defense-evasion, attack.t1027.004]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/usr/bin/gcc, /usr/bin/cc, /usr/bin/clang]
    Swept: 0
  condition: selection
---
title: Asks for a file that is named after a processor
name: program_requested
logsource:
  category: proxy
detection:
  selection:
    c-uri-query|re|i: '[/._-](mips|mpsl|mipsel|arm[4-7]?l?|armv[4-7]l|sh4|ppc|m68k|spc|sparc|i[356]86|x86)$'
  condition: selection
---
title: Downloads programs for many CPU architectures
id: f908990e-c9c7-58f5-a29c-8c625bfc47df
name: many_architectures
description: Botnets for small devices try every build until one runs.
author: Detonator
level: high
tags: [attack.command-and-control, attack.t1105]
correlation:
  type: value_count
  rules: [program_requested]
  timespan: 1d
  condition:
    field: c-uri
    gte: 3
