# Gathering data.
title: Archives keys or password files
id: 10cb68f0-a44b-508c-b224-d2907b5f5508
name: secrets_archived
description: A tool that makes archives was given keys or password files by name. A backup does that too.
author: Detonator
level: low
tags: [attack.collection, attack.credential-access, attack.t1560.001, attack.t1552.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/tar, /zip, /7z, /7za, /gzip]
    CommandLine|re: '/\.(ssh|aws|gnupg|kube)\b|/etc/shadow'
  filter_excluded:
    CommandLine|contains: '--exclude'
  condition: selection and not filter_excluded
---
title: Makes an archive
id: 307ce0d7-3912-5c66-8458-2ecc9b20f709
name: archive_made
description: Backups do this, and so does theft.
author: Detonator
level: informational
tags: [attack.collection, attack.t1560.001]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    FileType|contains: [tar archive, gzip compressed, Zip archive, XZ compressed, bzip2 compressed]
    Downloaded: false
  condition: selection
---
title: Runs or looks for a tool that captures the screen
id: 75080d92-6f5c-5063-bc9c-decb265ab11f
name: screen_capture
description: Tools that take screenshots are rare on a server.
author: Detonator
level: low
tags: [attack.collection, attack.t1113]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: ['*/bin/scrot', '*/bin/xwd', '*/bin/gnome-screenshot', '*/bin/import', '*/bin/maim', '*/bin/grim',
      '*/bin/spectacle', '*/bin/xfce4-screenshooter', /dev/fb0]
    Targeted: true
  condition: selection
---
title: Reads a user's files
id: fe5d0a20-da0c-54bb-b064-516e376a76dd
name: documents_read
description: A general tool or the sample's code read a file that was in a home or data folder already.
author: Detonator
level: informational
tags: [attack.collection, attack.t1005]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/root/*, /home/*, /srv/*, /var/www/*, /var/mail/*]
    Operation: read
    Existed: true
    Tool: [general, backup]
  filter_settings:
    TargetFilename|endswith: [/.bashrc, /.profile, /.bash_profile, /.bash_logout, /.curlrc, /.wgetrc, /.wget-hsts]
  condition: selection and not filter_settings
---
title: Looks into removable media
id: a9acdf9b-fbf9-50bc-8a44-040f4afcb7f8
name: removable_media_read
description: USB disks are mounted in these folders.
author: Detonator
level: low
tags: [attack.collection, attack.t1025]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/media, /media/*, /run/media, /run/media/*, /mnt/usb*]
    Tool: [general, lister, backup]
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_sweep:
    Swept|gte: 1
    TargetFilename: /media
  condition: selection and not 1 of filter_*
---
title: Opens a network share
id: 8cb06dad-2b45-559b-a8f9-a7dbf6e0bcde
name: share_mounted
description: A tool was told to mount or copy from an NFS or SMB share.
author: Detonator
level: low
tags: [attack.collection, attack.t1039]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /mount
      CommandLine|re: ' -t ?(nfs|cifs|smb)'
    - Image|endswith: [/mount.nfs, /mount.cifs, /sshfs, /smbget]
    - Image|endswith: /smbclient
      CommandLine|re: ' -c .*get'
  condition: selection
---
title: Reads the clipboard
id: 16abf1b0-4428-593d-bbbd-92112c927e39
name: clipboard_read
description: It may hold passwords or the address of a wallet.
author: Detonator
level: low
tags: [attack.collection, attack.t1115]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    Image|endswith: [/xclip, /xsel, /wl-paste]
  condition: selection
---
title: Starts a tool that records sound
id: 26b1180d-eac6-5684-9516-4777aae7c1d4
name: audio_recorded
description: It can listen through the microphone.
author: Detonator
level: medium
tags: [attack.collection, attack.t1123]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/arecord, /parecord, /parec, /pw-record, /rec]
    - Image|endswith: /ffmpeg
      CommandLine|re: ' -f (alsa|pulse)'
  condition: selection
---
title: Tries to open the microphone
id: 42c90f45-7ff0-5455-a2fb-323711687a8d
name: microphone_opened
description: It asked for a capture device by name.
author: Detonator
level: medium
tags: [attack.collection, attack.t1123]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/dev/snd/pcmC*c, /dev/dsp]
    Targeted: true
    Operation: read
  condition: selection
---
title: Starts a tool that uses the camera
id: c039424d-0e90-5d3f-af43-5c050b2384ae
name: video_recorded
description: It can watch through a webcam.
author: Detonator
level: medium
tags: [attack.collection, attack.t1125]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/fswebcam, /streamer, /v4l2-ctl]
    - Image|endswith: /ffmpeg
      CommandLine|re: 'v4l2|/dev/video'
  condition: selection
---
title: Tries to open the camera
id: 904103a8-f2a2-5565-995d-44e6164983f9
name: camera_opened
description: It asked for a video device by name.
author: Detonator
level: medium
tags: [attack.collection, attack.t1125]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: /dev/video*
    Targeted: true
    Operation: read
  condition: selection
---
title: Looks for a user's mail
id: 2525d145-beb4-532b-b1c4-81a8aa7fd7a7
name: mail_read
description: It asked for a mailbox by name.
author: Detonator
level: low
tags: [attack.collection, attack.t1114]
logsource:
  product: linux
  category: file_access
detection:
  selection:
    TargetFilename: [/var/mail/*, /var/spool/mail/*, '*/Maildir*', '*/.thunderbird*']
    Targeted: true
    Tool: [general, lister]
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Has mail forwarded
id: 44cc55c6-0aa0-518e-b16d-99d30bac0d1d
name: mail_forwarded
description: Copies of a user's mail will go to another address.
author: Detonator
level: medium
tags: [attack.collection, attack.t1114.003]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    TargetFilename: ['*/.forward', /etc/aliases, '*/.procmailrc', '*.sieve']
    Added|re: '(?m)^[^#\n]*\S@\S+\.\w'
  filter_package:
    Ancestors: /usr/bin/dpkg
  filter_dpkg:
    Tool: package
  condition: selection and not 1 of filter_*
---
title: Dumps or queries a database
id: 3e8564f5-07f2-59fb-9bb3-670a592d43ee
name: database_dumped
description: A database's own tool was told to give out its data.
author: Detonator
level: informational
tags: [attack.collection, attack.t1213.006]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/mysqldump, /mariadb-dump, /pg_dump, /pg_dumpall, /mongodump, /mongoexport]
    - Image|endswith: [/mysql, /psql, /sqlite3]
      CommandLine|re: '(?i)\bselect\b|\.dump'
    - Image|endswith: /redis-cli
      CommandLine|re: '(?i)--rdb|keys'
  condition: selection
---
title: Copies whatever a search finds
id: f50dc1d9-0502-56c6-bec6-d4c4ff980873
name: collected_by_search
description: A search was told to copy or pack each match.
author: Detonator
level: low
tags: [attack.collection, attack.t1119]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: /find
      CommandLine|re: '-exec(dir)? (cp|tar|cat|zip|rsync)\b'
    - Image|endswith: /xargs
      CommandLine|re: ' (cp|tar|zip)\b'
  condition: selection
---
title: Gathers files in a temporary folder
id: eda7300e-e7e9-56e7-8820-1d5239d30422
name: data_staged
description: Files of the system or of a user were copied or packed into a folder that anyone can write to.
author: Detonator
level: low
tags: [attack.collection, attack.t1074.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/cp, /rsync]
      CommandLine|re: ' /(etc|home|root|var/(log|www|lib))\S* +/(var/tmp|dev/shm|tmp)\b\S*$'
    - Image|endswith: [/tar, /zip]
      CommandLine|re: ' /(var/tmp|dev/shm|tmp)/\S+ .*/(etc|home|root|var/(log|www|lib))\b'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Gathers files in a temporary folder of another host
id: 6176c44b-0c86-5af2-8048-3958690577f6
name: data_staged_remotely
description: They were copied to a folder that anyone can write to.
author: Detonator
level: low
tags: [attack.collection, attack.t1074.002]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/scp, /rsync]
      CommandLine|re: ' \S+:/(var/tmp|dev/shm|tmp)\b\S*$'
    - Image|endswith: /ssh
      CommandLine|re: 'cat ?> ?/(var/tmp|dev/shm|tmp)/'
  condition: selection
---
title: Starts a tool that packs files
id: a1c8dca7-f7c2-55a3-ae3a-f2be5174df67
name: archiver_started
description: It was told to make an archive.
author: Detonator
level: informational
tags: [attack.collection, attack.t1560.001]
logsource:
  product: linux
  category: process_creation
detection:
  selection:
    - Image|endswith: [/zip, /7z, /7za, /rar]
    - Image|endswith: /tar
      CommandLine|re: '^\S+ (-?[a-bd-su-wyzA-Z]*c|.* -[a-z]*c[a-z]*\b|.*--create)'
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
---
title: Makes an archive with a library
id: a8fdb9b6-90cd-5871-bd36-67c650206fd2
name: archive_made_by_library
description: An interpreter or the sample's own program wrote it.
author: Detonator
level: informational
tags: [attack.collection, attack.t1560.002]
logsource:
  product: linux
  category: file_content
detection:
  selection:
    FileType|contains: [tar archive, gzip compressed, Zip archive, XZ compressed, bzip2 compressed]
    Downloaded: false
    Tool: general
  filter_tools:
    Origin: image
    Program|endswith: [/gzip, /xz, /bzip2, /cp, /mv, /cat, /dd, /base64, /curl, /wget]
  filter_shell:
    Tool: shell
  condition: selection and not 1 of filter_*
---
title: Writes a file that is encrypted in no known format
id: 82bd36f7-3f7a-552e-b7ff-663d00bc3512
name: data_scrambled
description: An interpreter or the sample's own program wrote bytes that look random.
author: Detonator
level: low
tags: [attack.collection, attack.stealth, attack.t1560.003, attack.t1027.013]
logsource:
  category: file_content
detection:
  selection:
    Random: true
    FileType: [data, '*openssl enc*']
    Downloaded: false
    Tool: general
  filter_package:
    Ancestors: /usr/bin/dpkg
  condition: selection and not filter_package
