# Passwords, and the look around that comes before their theft.
title: Saves the registry hives that hold password hashes
id: f6601fdb-a8a3-5bf6-b5ec-941cc62b320d
name: registry_hive_saved
description: The hashes can be cracked elsewhere.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.002]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\reg.exe'
    CommandLine|re|i: '(save|export) +"?(hklm|hkey_local_machine)\\(sam|security)\b'
  condition: selection
---
title: Dumps the memory of LSASS
id: 9ac34c78-21b3-5157-ac73-22a3e0c22725
name: lsass_dumped
description: It holds the passwords of those who are logged in.
author: Detonator
level: critical
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    CommandLine|re|i: 'comsvcs.+(MiniDump|#24)|procdump.+lsass|sekurlsa::'
  condition: selection
---
title: Makes Windows store passwords in clear text
id: ab05f23e-a8e1-5836-9146-bc69cb66d134
name: clear_passwords_kept
description: WDigest then holds them in memory, where they can be read.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|endswith: '\WDigest\UseLogonCredential'
    Details: DWORD (0x00000001)
  condition: selection
---
title: Looks for a browser's passwords or cookies
id: 4b01bcc5-4b4e-5435-81b8-72079efb3a07
name: windows_browser_secrets
description: It names the places where browsers keep them.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1555.003]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\\(User Data\\(Local State|.+\\(Login Data|Cookies|Web Data))|logins\.json|key4\.db)$'
  condition: selection
---
title: Looks for cryptocurrency wallets
id: 409e53a2-683d-557d-9d99-09fae9a037c8
name: windows_wallets
description: It names the places where wallet programs keep their keys.
author: Detonator
level: high
tags: [attack.collection, attack.t1005]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\\(wallet\.dat$|Roaming\\(Bitcoin|Electrum|Exodus|Ethereum)(\\|$))'
  condition: selection
---
title: Reads saved Wi-Fi passwords
id: 02b61497-4146-5076-ab5e-5896e6a9db03
name: wifi_keys_read
description: netsh prints them in clear text.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1555]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: '\netsh.exe'
    CommandLine|contains|all: [wlan, key=clear]
  condition: selection
---
title: Collects Windows system information
id: 848ff1bc-5964-5378-96bf-b2b769dbb2fd
name: windows_survey
description: It runs a tool that describes the machine or the user.
author: Detonator
level: informational
tags: [attack.discovery, attack.t1082]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    Image|endswith: ['\systeminfo.exe', '\whoami.exe', '\ipconfig.exe', '\tasklist.exe', '\netstat.exe']
  condition: selection
---
title: Collects information about the Windows domain
id: 50ce7b58-27db-5ecb-bb01-730321778497
name: domain_survey
description: Intruders map its controllers and administrators before they spread.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1482]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    CommandLine|re|i: 'nltest.+/(dclist|domain_trusts)|net1?(\.exe)?"? +group .*/domain'
  condition: selection
---
title: Checks which antivirus product is installed
id: f1defc02-6aa8-5348-9438-6ac2c5791e57
name: antivirus_search
description: WMI lists them in SecurityCenter2.
author: Detonator
level: medium
tags: [attack.discovery, attack.t1518.001]
logsource:
  product: windows
  category: process_creation
detection:
  selection:
    CommandLine|contains: AntiVirusProduct
  condition: selection
