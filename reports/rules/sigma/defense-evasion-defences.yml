# Turning defences off.
title: Turns the firewall off
id: 3ba2475c-d9ed-5dff-9ae2-c11690162322
name: firewall_disabled
description: It flushed the rules, or told the firewall to stop.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1562.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/iptables, /ip6tables, /iptables-legacy, /iptables-nft]
      CommandLine|re: ' (-F|--flush|-P INPUT ACCEPT)\b'
    - Image|endswith: /nft
      CommandLine|contains: flush ruleset
    - Image|endswith: /ufw
      CommandLine|contains: disable
    - Image|endswith: [/systemctl, /service]
      CommandLine|re: '(stop|disable|mask) .*(firewalld|ufw|iptables|nftables)|(firewalld|ufw|iptables) stop'
  condition: selection
---
title: Adds a firewall rule
id: 94a8bbb4-a5c4-5c8d-9a2d-f96a6065ecf6
name: firewall_changed
description: Bots open their own port, or shut out their rivals.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1562.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/iptables, /ip6tables, /iptables-legacy, /iptables-nft]
    CommandLine|re: ' -[AI] '
  condition: selection
---
title: Stops security software
id: 4bce1f09-505d-5786-80be-fe1bad1f1edc
name: security_service_stopped
description: It stopped, disabled or killed an agent that watches the machine.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/systemctl, /service]
      CommandLine|re: '\b(stop|disable|mask|kill)\b'
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon)'
    - Image|endswith: [/pkill, /killall]
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Stops the system log
id: 45703173-921b-5962-8445-86dd755fcc8f
name: logging_stopped
description: What follows would leave no record.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1562.012, attack.t1562.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/systemctl, /service, /pkill, /killall]
    CommandLine|re: '(\b(stop|disable|mask|kill)\b|^\S*(pkill|killall)).*(syslog|journald)|syslog\S* stop'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Changes what is logged or audited
id: c7fb8c64-447c-5439-9c34-0835f80edd0f
name: logging_reconfigured
description: The configuration of syslog, the journal or auditd was written.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1562.012]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: [/etc/audit/, '/etc/rsyslog.', /etc/syslog, /etc/systemd/journald.conf]
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  condition: selection and not filter_package
---
title: Turns SELinux or AppArmor off
id: 8d87bc2f-71ba-512d-a365-9f18aa3ce963
name: selinux_disabled
description: It wrote to the switch or the configuration of mandatory access control.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/sys/fs/selinux/enforce, /selinux/enforce, /etc/selinux/config, /etc/sysconfig/selinux,
      /etc/apparmor.d/disable/*, /sys/kernel/security/apparmor/.remove]
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  condition: selection and not filter_package
---
title: Runs or looks for a tool that disables SELinux or AppArmor
id: 5f6c8b5e-aa45-525e-ae17-20b087cb5d97
name: setenforce_wanted
description: Installers check for these too.
author: Detonator
level: low
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/bin/setenforce, /bin/aa-teardown, /bin/aa-disable]
    Swept: 0
  condition: selection
---
title: Weakens a kernel security setting
id: 8d52bd1a-35eb-5492-823f-8a8b49cdf34a
name: kernel_protection_off
description: It changed address randomisation, limits on tracing, or the lock-up detector.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/proc/sys/kernel/randomize_va_space, /proc/sys/kernel/yama/ptrace_scope,
      /proc/sys/kernel/kptr_restrict, /proc/sys/kernel/nmi_watchdog, /proc/sys/kernel/dmesg_restrict]
  condition: selection
---
title: Opens the hardware watchdog device
id: 7bd48959-ca50-52d3-99ba-3d43db4e221c
name: watchdog_opened
description: Bots for small devices disable it, so that no reboot removes them.
author: Detonator
level: high
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/dev/watchdog, /dev/watchdog0, /dev/misc/watchdog, /dev/FTWDT101_watchdog]
    Origin: [sample, dropped, downloaded]
    Swept: 0
  condition: selection
---
title: Turns the command history off for later logins
id: bac03cfc-2bb9-5955-8497-446ae3681eb8
name: history_disabled
description: A start-up file now keeps commands from being recorded.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1562.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [bashrc, profile, '.zshrc', '.sh']
    TargetFilename|startswith: [/etc/, /root/, /home/]
    Added|re: 'unset\s+HISTFILE|HISTFILE=/dev/null|HIST(FILE)?SIZE=0\b'
  condition: selection
---
title: Adds a trusted certificate authority
id: ba8d481e-a5a4-52db-b40d-828255410a09
name: root_certificate_added
description: Its owner can then pose as any site.
author: Detonator
level: medium
tags: [attack.defense-evasion, attack.t1553.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: [/usr/local/share/ca-certificates/, /etc/pki/ca-trust/source/, /etc/ssl/certs/]
  filter_package:
    - Program|endswith: /dpkg
      Origin: image
    - Ancestors: /usr/bin/dpkg
      Program|endswith: [/deb-systemd-helper, /update-rc.d, /systemctl, /useradd, /usermod, /groupadd, /chage,
        /chfn, /gpasswd, /ucf, /update-alternatives, /dpkg-statoverride, /systemd-sysusers]
      Origin: image
  filter_updater:
    - Program|endswith: /update-ca-certificates
      Origin: image
    - Ancestors: /usr/sbin/update-ca-certificates
  condition: selection and not 1 of filter_*
---
title: Changes DNS settings or the hosts file
id: 082aa964-61b3-59b2-94eb-4804e9f03b2d
name: name_resolution_changed
description: The hosts file or the resolver was changed, which can block updates or divert traffic.
author: Detonator
level: medium
tags: [attack.impact, attack.t1565.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/hosts, /etc/resolv.conf]
  condition: selection
