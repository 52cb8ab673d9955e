# Checks for a sandbox or a debugger. A sample that makes one and then leaves is never clean.
title: Reads the machine's vendor and model
id: a92d3868-4407-531d-8f3a-232383ce9b29
name: firmware_identity_read
description: These strings name the hypervisor. Inventories read them too.
author: Detonator
level: low
tags: [attack.stealth, attack.t1497.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/sys/*/dmi/id/*, /sys/firmware/dmi/*, /sys/hypervisor/*, /proc/scsi/scsi, /proc/xen*]
    Operation: [read, find]
    Targeted: true
  filter_inventory:
    Program|endswith: [/lscpu, /lsblk, /lsmem, /dmidecode, /lshw, /hostnamectl, /systemctl, /journalctl, /udevadm,
      /timedatectl, /loginctl, /systemd*, /cloud-init]
    Origin: image
  condition: selection and not filter_inventory
---
title: Searches for the name of a hypervisor
id: ebe1ca1c-4be3-5700-8a35-52803925efec
name: hypervisor_search
description: It filtered text for words that mark a virtual machine.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1497.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/grep, /egrep, /awk, /mawk]
    CommandLine|re|i: 'vmware|virtualbox|vbox|qemu|hypervisor|bochs|\bkvm\b|\bxen\b'
  condition: selection
---
title: Checks whether it is in a virtual machine
id: dacccf27-40f2-55cb-bed6-b0b2586c42ab
name: virtualisation_asked
description: It ran a program that says so.
author: Detonator
level: low
tags: [attack.stealth, attack.t1497.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/systemd-detect-virt, /virt-what, /imvirt]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Looks for a hypervisor's guest tools
id: bb982555-cf09-5149-af94-885da52e4543
name: guest_tools_search
description: It looked for files that only a virtual machine has.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1497.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: [/VBoxService, /VBoxControl, /dev/vboxguest, /vmtoolsd, /vmware-toolbox,
      /etc/vmware-tools, /qemu-ga, /.cuckoo, /opt/cuckoo]
    Targeted: true
  condition: selection
---
title: Looks for analysis tools among the processes
id: 3c9d8757-5510-540e-9a43-a44a6163c4f6
name: analysis_tools_search
description: It searched for a tracer, a debugger or a sniffer by name.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1497.001, attack.t1622]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/grep, /egrep, /pgrep, /pidof]
    CommandLine|re: '\b(strace|ltrace|gdb|tcpdump|wireshark|tshark|sysdig|frida)\b'
  condition: selection
---
title: Checks whether it is being traced
id: cef38e8a-8484-5039-874c-57a61d9272ca
name: tracer_check
description: It searched its own status for a tracer.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1622]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    CommandLine|contains: TracerPid
  condition: selection
---
title: Calls ptrace on itself to detect or block a debugger
id: a15dbb0a-c47b-5f9b-82d2-c36d86b43f0a
name: traces_itself
description: The call fails if a debugger is there, and keeps one from attaching later.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1622]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: ptrace
    Detail: ask to be traced
  filter_debugger:
    Tool: debugger
  condition: selection and not filter_debugger
---
title: Sleeps for five minutes or more
id: 0f1373e6-be57-50af-b2af-27312443aaed
name: long_sleep
description: A sandbox may give up before it wakes.
author: Detonator
level: low
tags: [attack.stealth, attack.t1678, attack.t1497.003]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /sleep
    CommandLine|re: ' ([3-9]\d\d|\d{4,}|([5-9]|\d\d+)m|\d+[hd])s?$'
  condition: selection
---
title: Attacks the sandbox's monitor
id: eabd562c-a17e-51bd-bd2d-f427124fc8b8
name: monitor_attacked
description: It tried to stop or blind the monitor, which poses as acpid, and was denied.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: tamper
  condition: selection
---
title: Reads how many processors or how much memory there is, or the uptime
id: bfbd4633-a44e-5193-9178-b85a3ab31355
name: machine_size_read
description: A sandbox is often small and new. Ordinary programs ask too.
author: Detonator
level: informational
tags: [attack.stealth, attack.discovery, attack.t1497.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/proc/cpuinfo, /proc/meminfo, /proc/uptime, /sys/devices/system/cpu,
      /sys/devices/system/cpu/online, /sys/devices/system/cpu/present, /sys/devices/system/cpu/possible]
    Targeted: true
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_libraries:
    Origin: image
    Program|endswith: [/sort, /xz, /zstd, /curl, /wget, /openssl]
  condition: selection and not 1 of filter_*
---
title: Has a tool show the processors, the memory or the uptime
id: 4f061e4d-46db-55e3-ab37-76fcce68f3a9
name: machine_size_shown
description: A sandbox is often small and new. Ordinary scripts ask too.
author: Detonator
level: informational
tags: [attack.stealth, attack.discovery, attack.t1497.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/nproc, /free, /uptime, /lscpu, /lsmem, /vmstat]
    - Image|endswith: /getconf
      CommandLine|re: 'NPROCESSORS|PHYS_PAGES'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Asks the kernel for the processors, the memory or the uptime
id: 6bd9fec0-1229-5cc5-af3c-6c3dfc724fc9
name: machine_size_asked
description: A sandbox is often small and new. Ordinary programs ask too.
author: Detonator
level: informational
tags: [attack.stealth, attack.discovery, attack.t1497.001]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: inquiry
  condition: selection
---
title: Checks whether a person uses the machine
id: f91866a0-edc2-5573-ae64-a5714f737795
name: user_activity_checked
description: It asked for the idle time or the position of the pointer.
author: Detonator
level: low
tags: [attack.stealth, attack.discovery, attack.t1497.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/xprintidle, /xssstate]
    - Image|endswith: /xdotool
      CommandLine|re: getmouselocation
  condition: selection
---
title: Looks for signs of recent use
id: 56fe3469-8698-5bca-80a8-d053b474c099
name: recent_files_checked
description: A sandbox has no recently used files.
author: Detonator
level: low
tags: [attack.stealth, attack.discovery, attack.t1497.002]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: ['*/.local/share/recently-used.xbel', '*/.local/share/Trash/files']
    Targeted: true
  condition: selection
---
title: Holds a check for a tracer
id: 6631940d-b0fe-5aac-b61e-8b2221496acd
name: debugger_checked
description: The code reads TracerPid, which says whether a debugger is attached.
author: Detonator
level: low
tags: [attack.stealth, attack.t1622]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|contains: TracerPid
  condition: selection
---
title: Holds a sleep of five minutes or more
id: 8964829f-9a9b-592d-abb8-5f05efd446d1
name: delay_in_code
description: A long delay outlasts most sandboxes.
author: Detonator
level: low
tags: [attack.stealth, attack.t1678, attack.t1497.003]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '\bsleep ?\( ?([3-9]\d\d|\d{4,})[ ).]'
  condition: selection
---
title: Uses ping to wait
id: 43a9ed65-0e85-50f3-a36e-6f56acec5936
name: delay_by_ping
description: A long run of pings to the machine itself is a delay that does not look like one.
author: Detonator
level: low
tags: [attack.stealth, attack.t1678]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /ping
    CommandLine|re: '-c ?\d\d+ .*(127\.0\.0\.1|localhost)'
  condition: selection
---
title: Runs only on a chosen host
id: 8fbe4240-2787-56ef-b058-3002b34025af
name: host_compared
description: The code compares the name or the identity of the machine with a fixed one.
author: Detonator
level: low
tags: [attack.stealth, attack.t1480.001]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(?m)^[^#\n]*(\$\((hostname|cat /etc/machine-id|dnsdomainname)[^)]*\)"?\s+[!=]?=\s+"?\w|(gethostname|getfqdn|node)\(\)\s*[!=]=\s*["\''])'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Makes a lock, so that only one copy runs
id: 975effbe-ad17-5705-a1e6-5b8dafb90ef3
name: lock_taken
description: A lock or pid file was made in a shared folder.
author: Detonator
level: informational
tags: [attack.stealth, attack.t1480.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/tmp/*.lock, /tmp/*.pid, /var/tmp/*.lock, /var/tmp/*.pid, /run/lock/*, /dev/shm/*.lock,
      /dev/shm/sem.*]
    Operation: create
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
