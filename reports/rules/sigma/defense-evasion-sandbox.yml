# Checks for a sandbox or a debugger. A sample that makes one and then leaves is never clean.
title: Reads the machine's vendor and model
id: a92d3868-4407-531d-8f3a-232383ce9b29
name: firmware_identity_read
description: These strings name the hypervisor. Inventories read them too.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1497.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/sys/*/dmi/id/*, /sys/firmware/dmi/*, /sys/hypervisor/*, /proc/scsi/scsi, /proc/xen*]
    Operation: [read, find]
  filter_inventory:
    Program|endswith: [/lscpu, /lsblk, /lsmem, /dmidecode, /lshw, /hostnamectl, /systemctl, /journalctl,
      /udevadm, /timedatectl, /loginctl, /systemd*, /cloud-init]
    Origin: image
  filter_backup:
    - Swept|gte: 2
    - Program|endswith: [/md5sum, /sha*sum, /cksum, /b2sum, /cpio, /file]
      Origin: image
  condition: selection and not 1 of filter_*
---
title: Searches for the name of a hypervisor
id: ebe1ca1c-4be3-5700-8a35-52803925efec
name: hypervisor_search
description: It filtered text for words that mark a virtual machine.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1497.001]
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
tags: [attack.defense-evasion, attack.t1497.001]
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
tags: [attack.defense-evasion, attack.t1497.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|contains: [/VBoxService, /VBoxControl, /dev/vboxguest, /vmtoolsd, /vmware-toolbox,
      /etc/vmware-tools, /qemu-ga, /.cuckoo, /opt/cuckoo]
    Swept: 0
  condition: selection
---
title: Looks for analysis tools among the processes
id: 3c9d8757-5510-540e-9a43-a44a6163c4f6
name: analysis_tools_search
description: It searched for a tracer, a debugger or a sniffer by name.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1497.001, attack.t1622]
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
tags: [attack.defense-evasion, attack.t1622]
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
tags: [attack.defense-evasion, attack.t1622]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: ptrace
    Detail: ask to be traced
  filter_debugger:
    Program|endswith: [/gdb, /strace, /ltrace]
    Origin: image
  condition: selection and not filter_debugger
---
title: Sleeps for five minutes or more
id: 0f1373e6-be57-50af-b2af-27312443aaed
name: long_sleep
description: A sandbox may give up before it wakes.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1497.003]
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
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: tamper
  condition: selection
