# Gathering data, and sending it out.
title: Copies from removable drives
id: bccca78e-27bc-5de7-a6c1-8e4752b4db5c
name: removable_drive_copied
description: It picks drives by their type, and reads them.
author: Detonator
level: low
tags: [attack.collection, attack.t1025]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(?s)(DriveType *(=|-eq) *[''"]?(2|Removable)).*(copy|Get-ChildItem|\bdir\b)'
  condition: selection
---
title: Schedules an upload
id: 00e28cdf-6b46-5fef-a6a1-3f9030a12322
name: windows_upload_scheduled
description: The task sends data out at set times.
author: Detonator
level: medium
tags: [attack.exfiltration, attack.t1029]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'schtasks.+/create.+(curl.+(-T|--upload-file|-F|-d) |/upload|-Method +P(ost|ut)|\.Upload)'
  condition: selection
---
title: Copies files from a network share
id: dff68658-1a35-5b17-98d9-240873d9f397
name: shared_drive_copied
description: Shares hold an organisation's documents.
author: Detonator
level: low
tags: [attack.collection, attack.t1039]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(x?copy|robocopy|Copy-Item)(\.exe)?"? +(/\w+ +|-Path +)*[''"]?\\\\[\w.-]+\\'
  condition: selection
---
title: Uploads a file with no encryption
id: 461cd687-84d4-5583-9f61-0eb5ac17150f
name: windows_plain_upload
description: It uses FTP, TFTP or plain HTTP.
author: Detonator
level: low
tags: [attack.exfiltration, attack.t1048.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bftp(\.exe)?"? .*-s:|\btftp(\.exe)?"? .+ put |(-T|--upload-file) +\S+ +"?(ftp|http)://|\.UploadFile\([''"](ftp|http)://'
  condition: selection
---
title: Listens to every key that is pressed
id: bf2942c4-7dac-5f06-b875-497f926d92a0
name: keys_hooked
description: Keyloggers do so, as do tools for hot keys.
author: Detonator
level: medium
tags: [attack.collection, attack.t1056.001]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: SetWindowsHookEx
    Arguments|re: '^type=13$'
  condition: selection
---
title: Gathers documents or a tool's output in a temporary folder
id: 98b35c8a-d97d-57f3-827e-5b13177e22a2
name: windows_data_staged
description: That is a step before sending them out.
author: Detonator
level: low
tags: [attack.collection, attack.t1074.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(x?copy|robocopy|Copy-Item)\b.+(\*\.(docx?|xlsx?|pdf|txt)|\\Documents).+(\\Temp|%temp%|env:temp|\\Public|ProgramData)'
  condition: selection
---
title: Copies an archive to another computer's share
id: cf287845-d566-5ac2-bf68-8014db24875a
name: windows_data_staged_remotely
description: That gathers data in one place before it is sent out.
author: Detonator
level: medium
tags: [attack.collection, attack.t1074.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(x?copy|move|Copy-Item)\b.+\.(zip|rar|7z|cab)[''"]? +(-Destination +)?[''"]?\\\\\w'
  condition: selection
---
title: Takes a picture of the screen
id: 97794996-0a28-535c-917d-9bc8804c9717
name: windows_screen_captured
description: Spyware does so, as do support tools.
author: Detonator
level: low
tags: [attack.collection, attack.t1113]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\.CopyFromScreen\(|\bpsr(\.exe)?"? +/start|nircmd.+savescreenshot'
  condition: selection
---
title: Looks for Outlook's or Thunderbird's mail
id: e1bbc3ef-07de-5625-ae75-d572d6d52a7d
name: outlook_files_read
description: Those files hold whole mailboxes.
author: Detonator
level: medium
tags: [attack.collection, attack.t1114.001]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\.(pst|ost)$|\\Thunderbird\\Profiles'
  condition: selection
---
title: Exports mailboxes from a server
id: 11c5705d-760f-572e-8855-1311b8d3e4c1
name: mailbox_exported
description: It takes the mail of other people.
author: Detonator
level: medium
tags: [attack.collection, attack.t1114.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'New-MailboxExportRequest|Invoke-(Self|GlobalMail)Search|Search-Mailbox.+-TargetMailbox'
  condition: selection
---
title: Forwards a mailbox to another address
id: 5e062010-f7dc-56b0-8dd5-00b2747de8cf
name: windows_mail_forwarded
description: Its mail then keeps arriving there.
author: Detonator
level: high
tags: [attack.collection, attack.t1114.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(New|Set)-(Inbox|Transport)Rule.+-(Forward|Redirect|BlindCopy)|Set-Mailbox.+-Forwarding'
  condition: selection
---
title: Reads the clipboard
id: 6518e1e1-6f0f-571d-a7f7-f5a365f19a71
name: windows_clipboard_read
description: It may hold a password or a wallet's address.
author: Detonator
level: low
tags: [attack.collection, attack.t1115]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [GetClipboardData, AddClipboardFormatListener]
  condition: selection
---
title: Copies every document of a kind
id: 44ddd6c5-85f6-5444-9700-40cb9f080e7c
name: documents_gathered
description: It walks through folders with no user choosing.
author: Detonator
level: medium
tags: [attack.collection, attack.t1119]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\bfor +/r .+\*\.(docx?|xlsx?|pdf).+copy|(Get-ChildItem|gci).+-Recurse.+\*\.(docx?|xlsx?|pdf).+Copy-Item|\b(xcopy|robocopy)\b.+\*\.(docx?|xlsx?|pdf)\b.* /[se]\b'
  condition: selection
---
title: Opens the microphone
id: cf95da22-162f-5af9-9459-f3a10bd95657
name: windows_microphone_opened
description: It can then record the room.
author: Detonator
level: medium
tags: [attack.collection, attack.t1123]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [waveInOpen]
  condition: selection
---
title: Opens the camera
id: 0704fbd2-69e9-5b94-ab9f-d87e4eb24678
name: windows_camera_opened
description: It can then film the user.
author: Detonator
level: medium
tags: [attack.collection, attack.t1125]
logsource:
  product: windows
  category: api_call
detection:
  selection:
    Function: [capCreateCaptureWindow]
  condition: selection
---
title: Starts a browser that it can control
id: 1c14341b-38fd-5267-9b30-cd7e93febe3c
name: browser_debugged
description: It can then act in the user's sessions, and read their cookies.
author: Detonator
level: high
tags: [attack.collection, attack.t1185]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(chrome|msedge|brave|firefox)(\.exe)?"? .*--remote-debugging-(port|pipe)'
  condition: selection
---
title: Takes files from SharePoint
id: 1702ed98-7c76-565f-b73c-dc02defa85b1
name: sharepoint_searched
description: It holds an organisation's documents.
author: Detonator
level: low
tags: [attack.collection, attack.t1213.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(Get-PnP(File|ListItem)|Submit-PnPSearchQuery|/_api/search/query)'
  condition: selection
---
title: Dumps or queries a database
id: febde256-fa08-5aea-ab90-21edd7cf4265
name: windows_database_read
description: It uses the database's own client.
author: Detonator
level: low
tags: [attack.collection, attack.t1213.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(sqlcmd|osql|Invoke-Sqlcmd)\b.+\b(select|backup)\b|\bbcp\b.+ (query)?out |\b(mysqldump|pg_dump)\b'
  condition: selection
---
title: Packs files with a tool
id: 609b213c-2070-5d0d-a5c8-8eb0d85ec8ce
name: windows_archive_tool
description: That is often a step before sending them out.
author: Detonator
level: informational
tags: [attack.collection, attack.t1560.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(7za?|rar|winrar)(\.exe)?"? +a |\bCompress-Archive\b|\bmakecab\b|\btar(\.exe)?"? +-?a?c'
  condition: selection
---
title: Packs files with a library
id: 09176664-e313-59f3-9d4b-d4629185b94a
name: windows_archive_library
description: That is often a step before sending them out.
author: Detonator
level: informational
tags: [attack.collection, attack.t1560.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'ZipFile\]::(CreateFromDirectory|Open\()|CompressionMode\]::Compress'
  condition: selection
