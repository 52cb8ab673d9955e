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
level: low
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
level: low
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
level: low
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
tags: [attack.execution, attack.stealth, attack.t1059, attack.t1564]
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
tags: [attack.stealth, attack.t1620, attack.t1027.011]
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
tags: [attack.stealth, attack.t1070.004, attack.t1620]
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
tags: [attack.stealth, attack.t1027.002, attack.t1620]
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
tags: [attack.stealth, attack.t1218]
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
tags: [attack.execution, attack.t1059]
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
level: medium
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
tags: [attack.stealth, attack.t1564.011, attack.t1036.009]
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
level: low
tags: [attack.execution, attack.t1569.003, attack.t1053.006]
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
tags: [attack.stealth, attack.t1027.004]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/usr/bin/gcc, /usr/bin/cc, /usr/bin/clang, /usr/bin/g++, /usr/bin/go, /usr/bin/rustc,
      /usr/bin/tcc, /usr/bin/make]
    Targeted: true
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
---
title: Fetches from a bare address
id: 2825d2e9-ff89-5da9-a3d5-d94da80bc82d
name: bare_address_fetched
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/curl, /wget]
    CommandLine|re: '(://| )(?!10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|127\.)\d+\.\d+\.\d+\.\d+[:/]'
  condition: selection
---
title: Pipes a download from an IP address with no DNS name into a shell
id: e5b79131-ef6d-5540-bf13-8b362a00aad8
name: bare_address_piped
description: Makers of honest software serve it under a name.
author: Detonator
level: medium
tags: [attack.command-and-control, attack.execution, attack.t1105, attack.t1059.004]
correlation:
  type: temporal
  rules: [bare_address_fetched, piped_interpreter]
  group-by: [ParentProcessGuid]
  timespan: 5s
---
title: Runs shell code
id: 2515dd07-58aa-53cc-864c-bb7e3c62cd98
name: shell_used
description: A shell ran code that the sample brought.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.004]
logsource:
  product: linux
  category: script
detection:
  selection:
    Language: [sh, bash]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Runs Python code
id: 2ed0cdb8-99de-541a-9378-4c63ffd7b466
name: python_used
description: Python ran code that the sample brought.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.006]
logsource:
  product: linux
  category: script
detection:
  selection:
    Language: python
  condition: selection
---
title: Runs JavaScript
id: d42bbece-f36c-5d50-979a-be25a49bca91
name: javascript_used
description: An interpreter of JavaScript was started.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.007]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/node, /nodejs, /deno, /bun, /qjs]
  condition: selection
---
title: Runs Lua code
id: afbdf1a6-ad49-5ed5-b9bb-220a8ad4a545
name: lua_used
description: An interpreter of Lua was started.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.011]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/lua, /lua5.*, /luajit]
  condition: selection
---
title: Runs Visual Basic
id: a267151d-748a-58d6-bb9a-d8b1762b5c55
name: basic_used
description: A tool that builds or runs Visual Basic was started.
author: Detonator
level: informational
tags: [attack.execution, attack.t1059.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/vbnc, /vbc]
    - Image|endswith: /wine
      CommandLine|re: '(?i)\.vb[se]\b'
    - Image|endswith: [/soffice, /libreoffice]
      CommandLine|re: 'macro:'
  condition: selection
---
title: Has systemd start a service
id: 3eaa5dfe-0caa-5b80-b4e9-97dc6f7e36ab
name: unit_started
description: systemctl was told to start or restart one.
author: Detonator
level: informational
tags: [attack.execution, attack.t1569.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /systemctl
    CommandLine|re: ' (start|restart|enable --now|--now enable)\b'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Loads a library that it wrote
id: 91323eee-5e49-5227-8a4f-c9b841955b95
name: own_library_loaded
description: A program opened a shared object that came from the sample.
author: Detonator
level: low
tags: [attack.execution, attack.t1129]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    FileType|contains: shared object
    Operation: read
  filter_tools:
    Tool: [backup, inventory, package]
    Origin: image
  filter_readers:
    Origin: image
    Program|endswith: [/cat, /grep, /gzip, /ldconfig, /dd, /mv, /install, /base64]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Has the loader put a library into a program
id: fa1c9c11-51d8-53af-8789-8a4f09578a3e
name: library_injected
description: LD_PRELOAD or LD_AUDIT names a library in a temporary or hidden place.
author: Detonator
level: medium
tags: [attack.stealth, attack.execution, attack.t1574.006]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(?m)^[^#\n]*\bLD_(PRELOAD|AUDIT)["\'']?\]?\s*[=:]\s*["\'']?(\./|\$PWD|/tmp/|/var/tmp/|/dev/shm/|\S*/\.\w)'
  condition: selection
---
title: Changes which libraries programs load
id: d66d8e05-f851-5952-ac7b-1532de9de3aa
name: loader_variable_set
description: It exported LD_PRELOAD, LD_AUDIT or LD_LIBRARY_PATH.
author: Detonator
level: low
tags: [attack.stealth, attack.execution, attack.t1574.006]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^(export|declare) .*\bLD_(PRELOAD|AUDIT|LIBRARY_PATH)=\S'
  condition: selection
---
title: Puts a temporary or hidden folder first in PATH
id: 1c1b42a8-db6b-550f-a802-23edcefd2dea
name: path_intercepted
description: A program there then runs in place of the system's.
author: Detonator
level: medium
tags: [attack.stealth, attack.execution, attack.t1574.007]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^export .*\bPATH=(\.:|/tmp\b|/var/tmp\b|/dev/shm\b)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Writes a program that PATH finds before a system tool
id: 98c7de65-b44e-5c06-87a0-dd94bc8040a2
name: command_shadowed
description: It has the name of a tool that shows processes or takes passwords.
author: Detonator
level: medium
tags: [attack.stealth, attack.execution, attack.t1574.007]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: ['*/local/bin/ls', '*/local/bin/ps', '*/local/bin/top', '*/local/bin/netstat', '*/local/bin/ss',
      '*/local/bin/lsof', '*/local/bin/sudo', '*/local/bin/su', '*/local/bin/ssh', '*/local/bin/passwd',
      '*/local/sbin/ls', '*/local/sbin/ps', '*/local/sbin/top', '*/local/sbin/netstat', '*/local/sbin/ss',
      '*/local/sbin/lsof', '*/local/sbin/sudo', '*/local/sbin/su', '*/local/sbin/ssh', '*/local/sbin/passwd']
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Makes a named pipe
id: a060a59a-1019-537c-8da3-8da5e8312554
name: pipe_made
description: Programs can pass commands through it.
author: Detonator
level: informational
tags: [attack.execution, attack.t1559]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    Operation: mkfifo
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Calls a service over D-Bus
id: d81d5b0e-3fe2-5b77-bde9-0eb544c58c0c
name: bus_called
description: A tool was told to send a message to another program.
author: Detonator
level: informational
tags: [attack.execution, attack.t1559]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/dbus-send, /busctl, /gdbus]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Types or clicks as the user
id: 3cdc0137-242e-5b1f-ab9f-2a9e344a4268
name: input_injected
description: A tool made up keystrokes or clicks.
author: Detonator
level: medium
tags: [attack.execution, attack.t1674]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/xdotool, /ydotool, /wtype, /xte]
    CommandLine|re: ' (key|type|click|str)\b|^\S*wtype'
  condition: selection
---
title: Tries to make a keyboard of its own
id: 21be420a-1284-5543-a84c-dd8e3090219d
name: keyboard_made
description: It opened the device that makes up input.
author: Detonator
level: medium
tags: [attack.execution, attack.t1674]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: /dev/uinput
  condition: selection
---
title: Installs a library with a language's package manager
id: b75c5ea3-f16c-5213-a46e-7ba437a400ce
name: package_installed
description: The library's own code runs as it is installed or imported.
author: Detonator
level: informational
tags: [attack.execution, attack.t1204.005]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/pip, /pip3, /npm, /yarn, /gem, /cargo]
      CommandLine|re: ' (install|add|i)\b'
    - Image|endswith: [/python, /python3]
      CommandLine|re: '-m pip install'
  condition: selection
