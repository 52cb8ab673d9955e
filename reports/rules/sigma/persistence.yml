# Ways to be started again.
title: Schedules a cron job
id: 628cab51-41dd-5783-acb8-588e20a6a54a
name: cron_job
description: A table or folder that cron reads was written.
author: Detonator
level: low
tags: [attack.persistence, attack.execution, attack.t1053.003]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/crontab, /etc/anacrontab, /etc/cron.*/*, /var/spool/cron/crontabs/*, /var/spool/cron/root]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Schedules a job that fetches or decodes code
id: dfdc59f1-9a0b-5899-a086-f25c8f72c108
name: scheduled_download
description: A cron table, unit or start-up file gained a line that pipes a download or decoded text into a shell, or calls out through bash.
author: Detonator
level: high
tags: [attack.command-and-control, attack.execution, attack.t1105, attack.t1059.004]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/crontab, /etc/cron*, /var/spool/cron/*, '*/systemd/*', /etc/rc.local, /etc/init.d/*,
      /etc/profile*, '*/.bashrc', '*/.profile']
    Added|re: '(curl|wget|base64)\b[^\n]*\|\s*(/usr)?(/bin/)?(ba|da)?sh\b|/dev/tcp/'
  condition: selection
---
title: Schedules a cron job that runs from a hidden or temporary folder
id: 7bdfe3af-57c3-5e87-af66-d3ba8decb3e1
name: cron_hidden_program
description: The program lies where no package puts one.
author: Detonator
level: high
tags: [attack.persistence, attack.t1053.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/crontab, /etc/cron.d/*, /var/spool/cron/*]
    Added|re: '(?m)^\s*(@\w+\s+|([-\d*/,]+\s+){5})(root\s+)?(nohup\s+)?(\S*sh\s+)?(/tmp/|/var/tmp/|/dev/shm/|(?!\W?(~|\$HOME|\$\{HOME\}|%h|/root|/home/[^/]+)/\.(?!cache/|ssh/)[^/\s]+/((?!/\.)\S)*(\s|$))\S*/\.\w)'
  condition: selection
---
title: Installs a systemd service that runs from a hidden or temporary folder
id: 7b9e7d6e-2bee-5091-acba-362c0a3cd93c
name: service_hidden_program
description: The program lies where no package puts one.
author: Detonator
level: high
tags: [attack.persistence, attack.t1543.002]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: '*/systemd/*.service'
    Added|re: '(?m)^\s*ExecStart\w*=-?(nohup\s+)?(\S*sh\s+)?(/tmp/|/var/tmp/|/dev/shm/|(?!\W?(~|\$HOME|\$\{HOME\}|%h|/root|/home/[^/]+)/\.(?!cache/|ssh/)[^/\s]+/((?!/\.)\S)*(\s|$))\S*/\.\w)'
  filter_staged:
    TargetFilename|startswith: [/tmp/, /var/tmp/]
  condition: selection and not filter_staged
---
title: Schedules a job with at
id: b37454be-f1e8-5110-9bbb-b3a65e4e4988
name: at_job
description: A job was put in the queue of atd.
author: Detonator
level: low
tags: [attack.persistence, attack.t1053.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/spool/cron/atjobs/a*, /var/spool/cron/atjobs/b*]
  condition: selection
---
title: Installs a systemd service
id: c5ef7870-b109-5b4d-9aa2-22cac686cd0d
name: systemd_service
description: A service unit, or a drop-in for one, was written.
author: Detonator
level: low
tags: [attack.persistence, attack.t1543.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/systemd/system/*, /usr/lib/systemd/system/*, /usr/local/lib/systemd/system/*,
      /run/systemd/system/*]
    TargetFilename|endswith: [.service, .conf, .socket, .path]
  filter_package:
    Tool: package
  filter_link:
    Operation: link
  condition: selection and not 1 of filter_*
---
title: Installs a systemd timer
id: ec4fbbe3-c2d5-5c8a-b157-e6229d2117e9
name: systemd_timer
description: A timer unit was written.
author: Detonator
level: low
tags: [attack.persistence, attack.t1053.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: [/etc/systemd/, /usr/lib/systemd/, /usr/local/lib/systemd/, /run/systemd/system/]
    TargetFilename|endswith: .timer
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs a systemd user service
id: d1e3c488-2621-5fa3-82b5-0191b3d69641
name: systemd_user_service
description: It will start whenever that user logs in.
author: Detonator
level: low
tags: [attack.persistence, attack.t1543.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    - TargetFilename|re: '^/(root|home/[^/]+)/\.(config|local/share)/systemd/user/'
    - TargetFilename|startswith: /etc/systemd/user/
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Enables a systemd unit
id: cdf13807-011d-558a-a9d2-ce8515cc1d7b
name: systemd_enabled
description: A link makes a target want the unit.
author: Detonator
level: low
tags: [attack.persistence, attack.t1543.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: /etc/systemd/*.wants/*
    Operation: link
  condition: selection
---
title: Installs a systemd generator
id: 7d924367-c095-5938-8215-d0c47e750146
name: systemd_generator
description: Generators run as root at every boot and reload, before any logging starts.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1543.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/systemd/*-generators/*, /usr/*/systemd/*-generators/*, /run/systemd/*-generators/*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs an init script
id: 746692cd-15e9-5680-a9a3-b1e643000362
name: init_script
description: A System V or Upstart job was written or linked.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1037.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/init.d/*, '/etc/rc?.d/*', /etc/rc.d/*, /etc/init/*, /etc/inittab]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Changes rc.local
id: 1e025f10-91e4-55cd-b55c-079ab7372fd5
name: rc_local
description: It runs as root at the end of every boot.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1037.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/rc.local, /etc/rc.d/rc.local]
  condition: selection
---
title: Changes a user's shell start-up file
id: 7447e148-3ffc-50e4-bdf2-fc44bf7e1dfb
name: user_shell_startup
description: It runs at each login or in each new shell.
author: Detonator
level: low
tags: [attack.persistence, attack.t1546.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|re: '^/(root|home/[^/]+)/\.(bashrc|profile|bash_(profile|login|logout|aliases)|zshrc|zshenv)$'
  filter_skeleton:
    Program|endswith: [/useradd, /adduser]
    Origin: image
  condition: selection and not filter_skeleton
---
title: Changes every user's shell start-up
id: 4c1b4947-7b35-5328-976c-9002455ee5a3
name: system_shell_startup
description: It runs at each login, or is copied to each new account.
author: Detonator
level: low
tags: [attack.persistence, attack.t1546.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/profile, /etc/profile.d/*, /etc/bash.bashrc, /etc/bashrc, /etc/environment, /etc/skel/*,
      /etc/zsh/*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs a script that runs at each SSH login
id: 07186f68-152c-5ce9-a4bd-61823f175b33
name: login_script
description: The message of the day and the rc files of sshd are programs.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1037]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    - TargetFilename: [/etc/update-motd.d/*, /etc/ssh/sshrc]
    - TargetFilename|re: '^/(root|home/[^/]+)/\.ssh/rc$'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs a desktop autostart entry
id: 1fb1c61b-17cc-5d39-954d-939e95aa494f
name: desktop_autostart
description: It starts with each graphical session.
author: Detonator
level: low
tags: [attack.persistence, attack.t1547.013]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    - TargetFilename|re: '^/(root|home/[^/]+)/\.config/autostart/'
    - TargetFilename|startswith: /etc/xdg/autostart/
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Adds a key for logging in over SSH
id: 4552528f-4fe2-5a61-b3ef-40587af8cb69
name: ssh_authorized_key
description: An account that the machine already had was given a key.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1098.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|re: '^/((root|home/[^/]+|var/www|var/lib/[^/]+)/\.ssh|etc/ssh)/authorized_keys'
  filter_new_account:
    NewAccount: true
  condition: selection and not filter_new_account
---
title: Changes the SSH server's configuration
id: 004716f8-4820-5992-ba5e-c71fda1de224
name: sshd_configuration
description: It decides who may log in, and how.
author: Detonator
level: low
tags: [attack.persistence, attack.t1098.004, attack.t1556]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|startswith: /etc/ssh/sshd_config
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Creates an account
id: 19c240f8-19f6-55e3-a74d-3ab11649039c
name: account_created
description: A line was added to /etc/passwd.
author: Detonator
level: low
tags: [attack.persistence, attack.t1136.001]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/passwd
    Added|re: '(?m)^[^:\n]+:[^:\n]*:\d+:'
  filter_package:
    Tool: package
  filter_service:
    Added|re: '\A[^\n]*/(nologin|false)\n?\z'
  condition: selection and not 1 of filter_*
---
title: Creates a second root account
id: ae02c545-adb7-5ffb-ab74-e02d08cd6f01
name: root_account_created
description: An account other than root was given user id 0.
author: Detonator
level: high
tags: [attack.persistence, attack.t1136.001, attack.t1078.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/passwd
    Added|re: '(?m)^(?!root:)[^:\n]+:[^:\n]*:0:'
  condition: selection
---
title: Sets a password
id: a60ae75f-3f6a-5f23-a2a0-2b14493f62bc
name: password_changed
description: An account got a new password hash, or an empty one.
author: Detonator
level: low
tags: [attack.persistence, attack.t1098]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/shadow
    Added|re: '(?m)^[^:\n]+:(\$|:)'
  condition: selection
---
title: Sets a kernel module to load at boot
id: 0633822f-0720-509f-81f8-125e19a865bd
name: module_at_boot
description: A list of modules to load, or a rule for modprobe, was written.
author: Detonator
level: low
tags: [attack.persistence, attack.t1547.006]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/modules, /etc/modules-load.d/*, /etc/modprobe.d/*, /usr/lib/modules-load.d/*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs a udev rule
id: 748b6788-7fff-5aed-9559-2b221047e000
name: udev_rule
description: A rule can run a program as root whenever a device appears.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.017]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/udev/rules.d/*, /usr/lib/udev/rules.d/*, /run/udev/rules.d/*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs a package manager hook
id: 0ac5c733-b2f1-5e5c-825a-22bb4c7ae7f0
name: package_manager_hook
description: A command will run whenever packages are installed.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.016]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|startswith: [/etc/apt/apt.conf, /etc/dpkg/dpkg.cfg]
    Added|contains: ['-Invoke', Pre-Install-Pkgs]
  condition: selection
---
title: Installs a script that runs when the network comes up
id: 375bb73c-6e40-563e-ac48-72f5ce5a2c9c
name: network_hook
description: The network tools run these as root.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/network/if-*.d/*, /etc/NetworkManager/dispatcher.d/*, /etc/dhcp/dhclient-*-hooks.d/*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Installs code that runs whenever Python starts
id: 699a22eb-e6f6-5798-b835-a03791d1927d
name: python_startup_hook
description: These files run in every Python program.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.018]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    - TargetFilename: [/etc/python*/sitecustomize.py, /usr/lib/python*/sitecustomize.py, '*-packages/*customize.py']
    - TargetFilename: '*-packages/*.pth'
      Added|re: '(?m)^import\s'
  filter_package:
    Tool: package
  filter_staged:
    TargetFilename|startswith: [/tmp/, /var/tmp/]
  condition: selection and not 1 of filter_*
---
title: Installs a Git hook
id: 48d5fe0f-cc81-577e-8aa6-7bb43414936a
name: git_hook
description: It runs when the repository is used.
author: Detonator
level: low
tags: [attack.persistence, attack.t1546]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|contains: /.git/hooks/
  filter_samples:
    TargetFilename|endswith: .sample
  condition: selection and not filter_samples
---
title: Plants a web shell
id: b463577d-af57-5513-b612-4de6b12eb80d
name: web_shell
description: A page that hands a request to a shell or an interpreter was written.
author: Detonator
level: high
tags: [attack.persistence, attack.t1505.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [.php, .phtml, .jsp, .cgi]
    Added|re: '(?i)\b(eval|system|passthru|shell_exec|exec|assert)\s*\([^\n]{0,60}(\$_(GET|POST|REQUEST|COOKIE)|request\.getParameter)'
  condition: selection
---
title: Replaces one of the system's programs or libraries
id: c58f9b24-14c9-53fb-a051-c544a15cb970
name: system_program_replaced
description: A file of the image under /usr was overwritten, and not by the package manager.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1554]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|startswith: [/usr/bin/, /usr/sbin/, /usr/lib/x86_64-linux-gnu/, /usr/libexec/]
    Existed: true
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Adds a program to a system folder
id: 7f103954-00c5-5914-bc38-05b0aa1ff041
name: system_program_added
description: A program was written where only the package manager should put one.
author: Detonator
level: low
tags: [attack.stealth, attack.t1036.005]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename|startswith: [/usr/bin/, /usr/sbin/, /usr/lib/, /usr/libexec/, /boot/, /etc/]
    FileType|startswith: ELF
    Existed: false
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Changes the boot files or configuration
id: 280fabdc-0e76-5bb3-9046-82312741c502
name: boot_changed
description: The boot loader, the kernel or the initramfs was written.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1542.003]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/boot/grub*, /boot/vmlinuz*, /boot/initrd*, /boot/efi/*, /etc/grub.d/*,
      /etc/initramfs-tools/scripts/*, /etc/initramfs-tools/hooks/*]
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_dpkg:
    Tool: package
  condition: selection and not 1 of filter_*
---
title: Installs a package that starts automatically
id: bafa94d4-b0f2-543a-a7de-5574909c1825
name: package_starts_itself
description: The package has a service or a scheduled job. Many ordinary ones do.
author: Detonator
level: low
tags: [attack.persistence, attack.t1546.016]
logsource:
  product: linux
  category: file_rename
detection:
  selection:
    Image|endswith: /dpkg
    TargetFilename: [/etc/cron*, /etc/init.d/*, '*/systemd/system/*']
  condition: selection
---
title: Has the shell run a command on a signal
id: cad349dd-3a75-5f44-b852-4fad0eb03349
name: trap_set
description: It set a trap.
author: Detonator
level: informational
tags: [attack.persistence, attack.t1546.005]
logsource:
  product: linux
  category: process_action
detection:
  selection:
    Action: builtin
    Detail|re: '^trap (?!- |-[lp]| )\S.* \w+$'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Gives a new account a key for logging in over SSH
id: 1985e186-b8f6-56b9-ab43-83aa2a73b3ac
name: key_for_new_account
description: The sample made the account too.
author: Detonator
level: low
tags: [attack.persistence, attack.t1098.004]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename|contains: /.ssh/authorized_keys
    NewAccount: true
  condition: selection
---
title: Has a shell's start-up run a hidden program, or one in the background
id: 512db916-951a-5040-9294-98c95958fff3
name: shell_startup_runs_program
description: The new line starts something from a temporary or hidden place at every login.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.004]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: ['*/.bashrc', '*/.profile', '*/.bash_profile', '*/.bash_login', '*/.bash_logout', '*/.zshrc',
      /etc/profile, /etc/profile.d/*, /etc/bash.bashrc]
    Added|re: '(?m)^\s*(\(?(nohup|setsid)\s|(\S*sh\s+|\.\s+|source\s+)?(/tmp/|/var/tmp/|/dev/shm/|(?!\W?(~|\$HOME|\$\{HOME\}|%h|/root|/home/[^/]+)/\.(?!cache/|ssh/)[^/\s]+/((?!/\.)\S)*(\s|$))\S*/\.\w)|[^#\n]*[^&]&\)?\s*$)'
  filter_package:
    Tool: package
  filter_tools:
    Tool: [accounts, backup]
  condition: selection and not 1 of filter_*
---
title: Lets root or empty passwords in over SSH, or moves where keys are read
id: 5ee9f743-9b88-5265-b137-d0969f6ce498
name: ssh_logins_opened
description: The new setting makes logging in easier.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1098.004, attack.t1133]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/ssh/sshd_config*
    Added|re: '(?mi)^\s*(PermitRootLogin\s+yes|PermitEmptyPasswords\s+yes|AuthorizedKeys(File|Command)\s)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_dpkg:
    Tool: package
  condition: selection and not 1 of filter_*
---
title: Starts a service for remote logins
id: 1001a616-c06b-5247-9b48-7b9bc4906daf
name: remote_service_started
description: It opens a way in from outside.
author: Detonator
level: low
tags: [attack.persistence, attack.t1133]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/sshd, /dropbear, /telnetd]
      CommandLine|re: ' -p ?\d'
    - Image|endswith: /systemctl
      CommandLine|re: ' (start|enable)\b.* (ssh|sshd|xrdp|openvpn|wg-quick|telnet)'
    - Image|endswith: /tailscale
      CommandLine|re: ' up'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Sets root's password
id: a9b80cfb-fef3-55f2-8935-b88d6be001c3
name: existing_password_set
description: Whoever chose it can log in as root.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1098]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/shadow
    Added|re: '(?m)^root:(\$|:)'
  condition: selection
---
title: Has a tool create an account
id: 170d2d8a-2a8b-5bdf-9da9-56c3d1c9c64f
name: account_creator
description: useradd or adduser was started.
author: Detonator
level: informational
tags: [attack.persistence, attack.t1136.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/useradd, /adduser, /newusers]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Has a tool add an account to a group
id: ac1b1ff3-eb08-5338-9eb6-dacb8b51b792
name: group_joined
description: The account gains what the group may do.
author: Detonator
level: informational
tags: [attack.persistence, attack.t1098.007]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/usermod, /useradd]
      CommandLine|re: ' -\w*G'
    - Image|endswith: /gpasswd
      CommandLine|re: ' -a'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Creates an account in a domain
id: fe566d66-2f43-5908-8ca2-b254537815ad
name: domain_account_created
description: A directory service was told to add a user.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1136.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /ldapadd
    - Image|endswith: [/samba-tool, /net]
      CommandLine|re: ' user (create|add)'
    - Image|endswith: [/ipa, /adcli]
      CommandLine|re: 'user-add|create-user'
  condition: selection
---
title: Creates an account that passes for a service
id: 5f449a41-a6d6-5e75-b18f-eb92d80d5701
name: account_disguised
description: It has a login shell, and the number or the name of a system account.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1036.010, attack.t1564.002]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/passwd
    Added|re: '(?m)^(?!root:|postgres:|git:)([^:\n]+:[^:\n]*:[1-9]\d{0,2}|(systemd|sys|daemon|dbus|kernel|nobody|sshd)[^:\n]+:[^:\n]*:\d+):[^\n]*/(ba)?sh$'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Hides an account from the login screen
id: 0d13746e-68b9-5e20-8e30-f26c78852f57
name: account_hidden
description: The setting takes it off the list of users.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1564.002]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/var/lib/AccountsService/users/*, /etc/lightdm/*, /etc/gdm*]
    Added|re: 'SystemAccount=true|hidden-users=|disable-user-list=true'
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Gives a service's account a login shell
id: aa38d6d1-a726-5bb8-886c-72eb94d81631
name: account_given_shell
description: It can then be used to log in unnoticed.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1078.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: /etc/passwd
    Added|re: '(?m)^(daemon|bin|sys|games|man|lp|mail|news|www-data|backup|nobody):[^\n]*/(ba|da)?sh$'
  condition: selection
---
title: Has a tool load a kernel module
id: bd90a152-2088-5310-9ff9-d38ae3de7cb9
name: module_tool
description: insmod or modprobe was started.
author: Detonator
level: low
tags: [attack.persistence, attack.t1547.006]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /insmod
    - Image|endswith: /modprobe
      CommandLine|re: '^\S+ \w'
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_kernel:
    Cause: kernel
  condition: selection and not 1 of filter_*
---
title: Installs a browser extension
id: 1c50602b-15d6-599d-bf17-96ec660a3f45
name: browser_extension
description: An extension sees every page.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1176.001]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: ['*/google-chrome/*/Extensions/*', '*/chromium/*/Extensions/*', '*/.mozilla/*extensions/*',
      /etc/opt/chrome/policies/*, /etc/chromium/policies/*, /etc/firefox/policies/*, /usr/share/*/extensions/*.json]
  filter_package:
    Tool: package
  filter_copy:
    Tool: backup
  condition: selection and not 1 of filter_*
---
title: Installs an editor's extension
id: d3b0568b-51f5-5f71-b353-f2b2bcfa6375
name: editor_extension
description: It runs whenever the editor does.
author: Detonator
level: low
tags: [attack.persistence, attack.t1176.002]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: ['*/.vscode/extensions/*', '*/.vscode-server/extensions/*', '*/.vim/plugin/*',
      '*/.config/nvim/plugin/*', '*/JetBrains/*/plugins/*']
  filter_copy:
    Tool: backup
  condition: selection and not filter_copy
---
title: Gives a database a routine that runs programs
id: 5fef440a-7365-5faf-9c15-a536616ead23
name: stored_procedure
description: The database then runs the sample's commands.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1505.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/mysql, /mariadb, /psql]
    CommandLine|re: '(?i)create\s+(or replace\s+)?(function|trigger|procedure).*(soname|plpython|plperlu|language c|sys_exec)|copy .* (to|from) program'
  condition: selection
---
title: Has the mail server pass messages to a program
id: ad88d574-26ee-5748-8e87-1ce1865ce0d2
name: mail_filter_added
description: The program sees every mail, and can take commands from one.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1505.002]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/postfix/*.cf, /etc/aliases, /etc/exim4/*]
    Added|re: '(?m)^[^#\n]*(content_filter|smtpd_milters|transport_filter)\s*=|^\w+:\s*"?\|'
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_dpkg:
    Tool: package
  condition: selection and not 1 of filter_*
---
title: Replaces a program that shows processes or takes passwords
id: 650fa7df-f151-5e07-8732-1e287bb66911
name: security_tool_replaced
description: A changed copy can hide things or steal logins.
author: Detonator
level: high
tags: [attack.persistence, attack.stealth, attack.t1554, attack.t1014]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/usr/bin/ps, /usr/bin/top, /usr/bin/ls, /usr/bin/find, /usr/bin/ss, /usr/bin/netstat,
      /usr/bin/lsof, /usr/bin/ssh, /usr/bin/sudo, /usr/bin/su, /usr/bin/login, /usr/bin/passwd, /usr/sbin/sshd]
    Existed: true
  filter_package:
    Tool: package
  filter_diverted:
    Ancestors: /usr/bin/dpkg
  condition: selection and not 1 of filter_*
---
title: Has a tool rewrite firmware
id: 548d97b0-9a42-561b-b47f-95a61d74caa7
name: firmware_written
description: Firmware outlasts a new installation, and bad firmware ruins the machine.
author: Detonator
level: medium
tags: [attack.persistence, attack.impact, attack.t1542.002, attack.t1495]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /flashrom
      CommandLine|re: ' (-w|--write|-E|--erase)\b'
    - Image|endswith: /hdparm
      CommandLine|re: '--fwdownload'
    - Image|endswith: /ethtool
      CommandLine|re: ' -[Ef] '
    - Image|endswith: /nvme
      CommandLine|re: 'fw-(download|commit)'
  condition: selection
---
title: Changes the firmware's variables
id: d51b527c-9b6d-5253-ad2f-258811b88a71
name: firmware_variables_changed
description: They decide what the machine boots.
author: Detonator
level: medium
tags: [attack.persistence, attack.impact, attack.t1542.003, attack.t1495]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: /sys/firmware/efi/efivars/*
  condition: selection
---
title: Keeps the machine from sleeping
id: 9b6eb5ef-e7fa-5968-8686-8837beafa918
name: sleep_prevented
description: Its programs then run without a break.
author: Detonator
level: low
tags: [attack.persistence, attack.t1653]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /systemctl
      CommandLine|re: ' mask .*(sleep|suspend|hibernate)'
    - Image|endswith: /systemd-inhibit
    - Image|endswith: /xset
      CommandLine|re: '-dpms|s off'
  condition: selection
---
title: Changes when the machine sleeps
id: 0d22e1c1-cd27-56e4-af45-60338aab98ed
name: power_settings_changed
description: Its programs may then run without a break.
author: Detonator
level: low
tags: [attack.persistence, attack.t1653]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/etc/systemd/sleep.conf*, /etc/systemd/logind.conf*]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Changes a package's own script
id: ba7e3171-54f2-51ad-92b5-8359a47d634b
name: maintainer_script_changed
description: dpkg runs it as root at the next upgrade or removal.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1546.016]
logsource:
  product: linux
  category: file_event
detection:
  selection:
    TargetFilename: [/var/lib/dpkg/info/*.postinst, /var/lib/dpkg/info/*.prerm, /var/lib/dpkg/info/*.postrm,
      /var/lib/dpkg/info/*.preinst]
  filter_package:
    Tool: package
  condition: selection and not filter_package
---
title: Runs a package's own script
id: 56047962-617f-5428-aa1d-04a7c6199a0f
name: maintainer_script_run
description: dpkg runs it as root.
author: Detonator
level: informational
tags: [attack.persistence, attack.execution, attack.t1546.016]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Program|startswith: /var/lib/dpkg/
    Origin: dropped
  condition: selection
---
title: Shuts a door that other intruders use
id: f1a64496-313a-5316-ba3d-c07f5094f359
name: way_in_closed
description: It blocked the port of a service that worms attack, or killed what listens there.
author: Detonator
level: low
tags: [attack.persistence, attack.t1668]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /iptables
      CommandLine|re: 'INPUT .*--dport (23|2323|2375|6379|5555|7547)\b.*-j (DROP|REJECT)'
    - Image|endswith: /fuser
      CommandLine|re: '-k.* (23|2323|48101|3333|4444)/tcp'
  condition: selection
---
title: Has its own file started again
id: dd5981d5-d6bb-5db6-8c07-7ec7803462ba
name: starts_itself_again
description: A job, a unit or a start-up file names the sample where it arrived.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1547]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/cron*, /var/spool/cron/crontabs/*, '*/systemd/*', /etc/profile*, /etc/bash.bashrc,
      '*/.bashrc', '*/.profile', '*/.bash_profile', '*/autostart/*']
    NamesSample: true
  condition: selection
---
title: Has cron start something at every boot
id: 1eb3c2c6-d446-5a6f-8746-1dfaa99b57cc
name: cron_at_boot
description: This keeps a program running without a service that an administrator would see.
author: Detonator
level: medium
tags: [attack.persistence, attack.t1053.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: [/etc/crontab, /etc/cron.d/*, /var/spool/cron/*]
    Added|re: '(?m)^\s*@reboot\s'
  filter_package:
    Tool: package
  condition: selection and not filter_package
