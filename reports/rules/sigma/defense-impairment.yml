# Turning defences off.
title: Turns the firewall off
id: 3ba2475c-d9ed-5dff-9ae2-c11690162322
name: firewall_disabled
description: It flushed the rules, or told the firewall to stop.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1686]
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
tags: [attack.defense-impairment, attack.t1686]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/iptables, /ip6tables, /iptables-legacy, /iptables-nft]
      CommandLine|re: ' -[AID] '
    - Image|endswith: /nft
      CommandLine|re: ' (add|insert|delete) '
    - Image|endswith: /ufw
      CommandLine|re: ' (allow|deny|delete)\b'
    - Image|endswith: /firewall-cmd
      CommandLine|re: '--(add|remove)-'
  condition: selection
---
title: Stops security software
id: 4bce1f09-505d-5786-80be-fe1bad1f1edc
name: security_service_stopped
description: It stopped, disabled or killed an agent that watches the machine.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/systemctl, /service, /invoke-rc.d, /update-rc.d, /chkconfig]
      CommandLine|re: '\b(stop|disable|mask|kill|off)\b'
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon|cbdaemon|cbagent|sentinel|elastic-(agent|endpoint)|auditbeat|filebeat|splunk|tetragon|crowdsec|suricata|snort|sophos|qualys)'
    - Image|endswith: [/pkill, /killall]
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon|cbdaemon|cbagent|sentinel|elastic-(agent|endpoint)|auditbeat|filebeat|splunk|tetragon|crowdsec|suricata|snort|sophos|qualys)'
    - Image|endswith: [/apt, /apt-get, /dpkg, /yum, /dnf, /rpm]
      CommandLine|re: ' (remove|purge|--remove|--purge|-[rPe]|erase) '
      CommandLine|re|i: '(auditd|apparmor|falco|falcon-sensor|wazuh|ossec|osquery|clamav|clamd|aliyun|aegis|AliYunDun|YDService|fail2ban|mdatp|sysmon|cbdaemon|cbagent|sentinel|elastic-(agent|endpoint)|auditbeat|filebeat|splunk|tetragon|crowdsec|suricata|snort|sophos|qualys)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Stops the system log
id: 45703173-921b-5962-8445-86dd755fcc8f
name: logging_stopped
description: What follows would leave no record.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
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
level: low
tags: [attack.defense-impairment, attack.t1685.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: [/etc/audit/, /etc/rsyslog., /etc/syslog, /etc/systemd/journald.conf]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Turns SELinux or AppArmor off
id: 8d87bc2f-71ba-512d-a365-9f18aa3ce963
name: selinux_disabled
description: It wrote to the switch or the configuration of mandatory access control.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/sys/fs/selinux/enforce, /selinux/enforce, /etc/selinux/config, /etc/sysconfig/selinux,
      /etc/apparmor.d/disable/*, /sys/kernel/security/apparmor/.remove]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Runs or looks for a tool that disables SELinux or AppArmor
id: 5f6c8b5e-aa45-525e-ae17-20b087cb5d97
name: setenforce_wanted
description: Installers check for these too.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename|endswith: [/bin/setenforce, /bin/aa-teardown, /bin/aa-disable]
    Targeted: true
  condition: selection
---
title: Weakens a kernel security setting
id: 8d52bd1a-35eb-5492-823f-8a8b49cdf34a
name: kernel_protection_off
description: It changed address randomisation, limits on tracing, or the lock-up detector.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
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
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/dev/watchdog, /dev/watchdog0, /dev/misc/watchdog, /dev/FTWDT101_watchdog]
    Origin: [sample, dropped, downloaded]
    Targeted: true
  condition: selection
---
title: Turns the command history off for later logins
id: bac03cfc-2bb9-5955-8497-446ae3681eb8
name: history_disabled
description: A start-up file now keeps commands from being recorded.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1690]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [bashrc, profile, .zshrc, .sh]
    TargetFilename|startswith: [/etc/, /root/, /home/]
    Added|re: 'unset\s+HISTFILE|HISTFILE=/dev/null|HIST(FILE)?SIZE=0\b|set \+o history'
  condition: selection
---
title: Adds a trusted certificate authority
id: ba8d481e-a5a4-52db-b40d-828255410a09
name: root_certificate_added
description: Its owner can then pose as any site.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1553.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: [/usr/local/share/ca-certificates/, /etc/pki/ca-trust/source/, /etc/ssl/certs/]
  filter_package:
    Tool: package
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
level: low
tags: [attack.impact, attack.t1565.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/hosts, /etc/resolv.conf]
  condition: selection
---
title: Makes a file immutable
id: 84c2ddbd-2054-5003-8f41-581c4f7227cd
name: immutable_file
description: Not even root can then change or delete it without undoing this.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1222.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /chattr
    CommandLine|re: ' \+\w*[ia]'
  condition: selection
---
title: Removes a file's immutable or append-only flag
id: 8eda38a2-5fbe-5da3-8557-cb5607657df6
name: immutable_removed
description: Miners do this to their rivals' files, and to those that they mean to replace.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1222.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /chattr
    CommandLine|re: ' -\w*[ia]'
  condition: selection
---
title: Makes a file writable and executable by anyone
id: beb3d8a6-1253-56af-98f5-76a43f0b4eda
name: world_writable
description: Droppers are fond of mode 777.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1222.002]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    Operation: chmod
    Mode: '0777'
  condition: selection
---
title: Deletes system logs
id: fc99fce4-e555-53a0-baf4-e19e9205b0fb
name: logs_deleted
description: A log of logins or of the system was deleted, and not copied or compressed first.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685.006]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename: [/var/log/syslog, /var/log/auth.log, /var/log/secure, /var/log/messages, /var/log/kern.log,
      /var/log/audit/*, /var/log/wtmp, /var/log/wtmp.db, /var/log/btmp, /var/log/lastlog, /var/log/faillog,
      /var/log/journal/*, /run/log/journal/*, /run/utmp, /var/run/utmp]
    Preserved: false
  filter_rotation:
    Program|endswith: [/logrotate, /savelog, /gzip, /xz, /dpkg]
    Origin: image
  condition: selection and not filter_rotation
---
title: Empties system logs
id: 37859b55-0dac-5dd5-8298-b5d0b4358c3f
name: logs_emptied
description: A log of logins or of the system was emptied or replaced by a link, and not copied or compressed first.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/log/syslog, /var/log/auth.log, /var/log/secure, /var/log/messages, /var/log/kern.log,
      /var/log/audit/*, /var/log/wtmp, /var/log/wtmp.db, /var/log/btmp, /var/log/lastlog, /var/log/faillog,
      /var/log/journal/*, /run/log/journal/*, /run/utmp, /var/run/utmp]
    Operation: [truncate, link]
    Preserved: false
  filter_rotation:
    Program|endswith: [/logrotate, /apt, /apt-get]
    Origin: image
  filter_accounts:
    Tool: accounts
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Edits the login records
id: 16bf008b-4526-5c59-974f-526f56cb4ee8
name: login_records_edited
description: A program that has no part in logging in wrote to wtmp, utmp or lastlog.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/log/wtmp, /var/log/btmp, /var/log/lastlog, /run/utmp]
    Operation: [write, rename]
  filter_accounts:
    Tool: accounts
  filter_kept:
    Preserved: true
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Clears the journal or the kernel log
id: 65ab800b-14a8-53f2-b9e9-c83b332b21a1
name: journal_cleared
description: It asked for old messages to be thrown away.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1685.006]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /journalctl
      CommandLine|contains: '--vacuum'
    - Image|endswith: /dmesg
      CommandLine|re: ' (-[cC]\b|--clear|--read-clear)'
  condition: selection
---
title: Turns the command history off
id: d6d0fea2-8019-5be9-aded-0aeaeac34986
name: history_turned_off
description: What is typed in this shell is no longer recorded.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1690]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^(unset( -v)? .*\bHISTFILE\b|(export|declare) .*\b(HISTFILE=(/dev/null)?( |$)|HIST(FILE)?SIZE=0\b|HISTIGNORE=\*|HISTCONTROL=ignore(space|both))|set \+o history)'
  filter_login:
    Cause: login
  condition: selection and not filter_login
---
title: Holds a setting that turns the command history off
id: 370c6d43-2aa2-5f6b-aa92-21e41b33bfa3
name: history_setting_in_code
description: What is typed in that shell is no longer recorded.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1690]
logsource:
  product: linux
  category: script
detection:
  selection:
    ScriptBlockText|re: '(?m)(^|[;&])\s*(HISTFILE=(/dev/null|""|\''\'')?|HIST(FILE)?SIZE=0)\s*($|[;&])'
  condition: selection
---
title: Turns auditing off, or deletes its rules
id: 5233b9d6-1dd3-5111-9976-7d1a7739fc24
name: audit_rules_changed
description: The audit log then misses what follows.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /auditctl
      CommandLine|re: ' (-D|-e ?0|-d |-W |-a (never|\w+,never))'
    - Image|endswith: [/systemctl, /service, /pkill, /killall]
      CommandLine|re: '(stop|disable|mask|kill).*auditd|auditd stop'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Changes the audit system's settings
id: ee749334-6b92-59bc-ab72-4e1732a0f92f
name: audit_settings_changed
description: They decide what the audit log records.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/audit/*, /etc/audisp/*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Has a tool turn a protection off
id: 67028a54-f8b7-5b25-aba0-e25f6dde15cb
name: protection_tool_used
description: SELinux, AppArmor or an endpoint product was told to stand down.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /setenforce
      CommandLine|re: '(?i) (0|permissive)'
    - Image|endswith: [/aa-disable, /aa-complain, /aa-teardown]
    - Image|endswith: /apparmor_parser
      CommandLine|re: ' -R'
    - Image|endswith: /mdatp
      CommandLine|re: disabled
    - Image|endswith: /falconctl
      CommandLine|re: ' -d'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Kills or freezes a logger or a security program
id: 9a4d0446-2a18-5a4a-a2e6-feee33e9d7ed
name: security_process_killed
description: A signal was sent straight to its process.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: signal
    TargetIsOwn: false
    Detail|startswith: [SIGKILL, SIGTERM, SIGSTOP]
    TargetName: [auditd, rsyslogd, syslog-ng, systemd-journal, falco, osqueryd, falcon-sensor, wazuh-*, ossec-*,
      clamd]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Changes the firewall's files
id: 5b73f315-4d3f-5879-84c4-6ebb8ea95b07
name: firewall_files_changed
description: They decide what it lets through after the next start.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1686]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/ufw/*, /etc/default/ufw, /etc/iptables/*, /etc/nftables.conf, /etc/firewalld/*,
      /etc/hosts.deny, /etc/hosts.allow]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Deletes old or ordinary logs
id: 81ca7ec8-d003-5e12-9c48-eaa0aed2c144
name: other_logs_removed
description: Rotating and tidying logs does that too.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1685.006]
logsource:
  product: linux
  category: file_delete
detection:
  selection:
    TargetFilename: /var/log/*
    Existed: true
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Empties a log
id: f8cf1276-1f24-51aa-a991-3f76191840cd
name: other_logs_emptied
description: Rotating logs does that too.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1685.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: /var/log/*
    Operation: truncate
    Existed: true
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_apt:
    Program|endswith: [/apt, /apt-get]
    Origin: image
  condition: selection and not 1 of filter_*
---
title: Changes a file's mode or owner
id: cab8651a-62f5-547d-accc-6ad90ca3be68
name: permissions_changed
description: chmod, chown or an access list was used.
author: Detonator
level: informational
tags: [attack.defense-impairment, attack.t1222.002]
logsource:
  product: linux
  category: file_change
detection:
  selection:
    - Operation: [chmod, chown, chattr]
    - Attribute|startswith: system.posix_acl
  filter_tools:
    Tool: [package, backup, accounts]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Has a tool change a file's access list
id: 94e84661-d784-56e6-905f-522a9dfd9f21
name: access_list_set
description: setfacl was started.
author: Detonator
level: informational
tags: [attack.defense-impairment, attack.t1222.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: /setfacl
  condition: selection
---
title: Asks for an old and weak protocol or cipher
id: 6c3d9693-5cbd-5d58-b23c-116da4e4f453
name: protocol_downgraded
description: Such traffic is easier to read or forge.
author: Detonator
level: low
tags: [attack.defense-impairment, attack.t1689]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /curl
      CommandLine|re: ' --(sslv[23]|tlsv1\.0|tls-max 1\.[01])'
    - Image|endswith: /openssl
      CommandLine|re: ' -(ssl3|tls1|tls1_1)\b'
    - Image|endswith: /ssh
      CommandLine|re: 'diffie-hellman-group1-sha1|-c ?(3des|arcfour)'
    - Image|endswith: /wget
      CommandLine|re: '--secure-protocol=(SSLv|TLSv1\b)'
  condition: selection
---
title: Makes a status tool lie
id: 31c8479e-621f-56a3-8345-32c1d120d164
name: tool_output_faked
description: An alias or a function stands in for the tool that shows whether a defence is on.
author: Detonator
level: medium
tags: [attack.defense-impairment, attack.t1685.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: ['*bashrc', '*profile', /etc/profile.d/*, '*/.bash_aliases']
    Added|re: '(?m)^\s*(alias\s+(getenforce|sestatus|aa-status|auditctl|ufw|ps|netstat|ss)=.*(echo|grep -v)|(function\s+)?(getenforce|sestatus|aa-status|auditctl|ufw|ps|netstat|ss)\s*\(\))'
  condition: selection
---
title: Has a tool rebuild the trusted authorities
id: 7129328b-1d76-5742-a194-7d5a7832e521
name: trust_store_tool
description: A new authority can then vouch for any site.
author: Detonator
level: informational
tags: [attack.defense-impairment, attack.t1553.004]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/update-ca-certificates, /update-ca-trust]
    - Image|endswith: /trust
      CommandLine|re: ' anchor'
    - Image|endswith: /certutil
      CommandLine|re: ' -A'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Turns off several defences, or erases their records
id: c818d4ab-84da-5561-9b30-adf9b198fa45
name: defences_dismantled
description: 'It did three or more of these: stopped security software or the log, turned off SELinux or the firewall, or erased logs or histories.'
author: Detonator
level: high
tags: [attack.defense-impairment, attack.t1685]
correlation:
  type: temporal
  rules: [defence_stopped, log_stopped, protection_off, firewall_off, logs_wiped, history_wiped]
  timespan: 1d
  condition:
    gte: 3
---
title: Stops a defence in any way
id: ee595160-c993-5449-8ed6-10096636c197
name: defence_stopped
correlation:
  type: event_count
  rules: [security_service_stopped, security_process_killed, audit_rules_changed]
  timespan: 1d
  condition:
    gte: 1
  generate: true
---
title: Turns a protection off in any way
id: 5af0b35c-c141-567c-8d2d-a178ddef340b
name: protection_off
correlation:
  type: event_count
  rules: [selinux_disabled, protection_tool_used]
  timespan: 1d
  condition:
    gte: 1
  generate: true
---
title: Stops the log in any way
id: 543be64e-f3cb-5c33-94b3-a4c527f015b7
name: log_stopped
correlation:
  type: event_count
  rules: [logging_stopped]
  timespan: 1d
  condition:
    gte: 1
  generate: true
---
title: Turns the firewall off in any way
id: 923bf4b6-c076-5580-98eb-4868397cdc75
name: firewall_off
correlation:
  type: event_count
  rules: [firewall_disabled]
  timespan: 1d
  condition:
    gte: 1
  generate: true
---
title: Wipes logs in any way
id: 5003297e-9a07-5727-aa92-ea329490d6ed
name: logs_wiped
correlation:
  type: event_count
  rules: [logs_deleted, logs_emptied]
  timespan: 1d
  condition:
    gte: 1
  generate: true
---
title: Wipes the history in any way
id: 8b0364f4-4ec2-5904-9850-702640605718
name: history_wiped
correlation:
  type: event_count
  rules: [history_deleted, history_emptied, history_cleared, history_turned_off, history_disabled]
  timespan: 1d
  condition:
    gte: 1
  generate: true
