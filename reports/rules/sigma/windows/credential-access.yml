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
---
title: Opens LSASS to read its memory
id: 32170af4-346f-5997-bd96-9abcbad1cfad
name: lsass_opened
description: It holds the passwords of those who are logged in.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: process_access
detection:
  selection:
    TargetImage|endswith: '\lsass.exe'
    GrantedAccess|re: '[13579bdf].$'
  condition: selection
---
title: Copies the domain's password database
id: 7500316b-a483-58ee-b508-8eb84460a1f0
name: directory_database_copied
description: ntds.dit holds the hash of every account in the domain.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'ntdsutil.+\bifm\b|\\ntds\.dit\b'
  condition: selection
---
title: Reads LSA secrets
id: 0eea0cc0-0f57-5b6e-a2bb-725dd195913b
name: lsa_secrets_read
description: They hold the passwords of services and of automatic logins.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'lsadump::secrets|\\SECURITY\\Policy\\Secrets'
  condition: selection
---
title: Reads cached domain logins
id: b5651bc4-c009-53ec-95cf-6c5f1b2f71c9
name: cached_logons_read
description: Their hashes can be cracked elsewhere.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'lsadump::cache|\\SECURITY\\Cache\b'
  condition: selection
---
title: Asks a domain controller for password hashes
id: f2c8ec4f-f828-5f51-bdce-d52efd70db28
name: directory_replicated
description: It poses as another controller, which is called DCSync.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1003.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'dcsync|Get-ADReplAccount|secretsdump.+-just-dc'
  condition: selection
---
title: Captures network traffic
id: 996d9572-8496-5704-bb37-af7567677064
name: windows_traffic_captured
description: Passwords may pass in it.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1040]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'netsh.+trace +start|\bpktmon(\.exe)?"? +start|\b(tshark|dumpcap|windump|rawcap)(\.exe)?"? +\S|Add-NetEventPacketCaptureProvider'
  condition: selection
---
title: Shows a dialogue that asks for a password
id: 9d8e5380-2469-5035-8b4a-9ba7b0a650fe
name: password_asked
description: It looks like Windows' own.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1056.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\.PromptForCredential\(|CredUIPromptFor(Windows)?Credentials'
  condition: selection
---
title: Cracks password hashes
id: 74f5b7fe-8e9a-56f1-8f95-002df7f88a96
name: windows_hashes_cracked
description: It runs a tool that guesses passwords.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1110.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(hashcat(64)?|john)(\.exe)?"? +(-[am]|--)'
  condition: selection
---
title: Tries one password on many accounts
id: e159ddbd-bdc0-5963-a6ab-ee470747866e
name: password_sprayed
description: That avoids their lockout.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1110.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'PasswordSpray|\bspray +/password|Invoke-(MSOL|SMB)\w*(Spray|Brute)'
  condition: selection
---
title: Writes a file that makes Explorer log in to another computer
id: 4373eea7-f9b8-5926-b5dc-aaeb8f36603b
name: authentication_forced
description: That gives away the user's password hash.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1187]
logsource:
  product: windows
  category: file_content
detection:
  selection:
    TargetFilename|endswith: [.scf, .url, desktop.ini]
    Added|re|i: 'Icon(File|Resource)=\\\\\w'
  condition: selection
---
title: Looks for a browser's cookies
id: bd598cda-08b2-51d8-8609-eb259b786dfc
name: windows_cookies_read
description: They let a thief into the user's sessions.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1539]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\\(User Data\\.+\\Cookies|cookies\.sqlite)$'
  condition: selection
---
title: Searches files for passwords
id: c53256ba-6fdb-5ffd-82b6-18726ff7e696
name: windows_passwords_searched
description: Settings and notes often hold them.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '(findstr.+/s\w* .*|Select-String.+)\b(password|passwd|pwd)\b|\\(unattend|sysprep)\.xml'
  condition: selection
---
title: Searches the registry for passwords
id: e0b6dfa2-fa5f-50e1-96a9-6a73a7227fbd
name: registry_passwords_searched
description: Automatic logins and some programs keep them there.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'reg(\.exe)?"? +query.+(/f +"?pass|DefaultPassword|PuTTY\\Sessions|WinSCP|VNC)'
  condition: selection
---
title: Reads PowerShell's history
id: 7553ef02-dd7e-5f9a-a81d-9d2840fa0bbc
name: powershell_history_read
description: Commands often hold passwords.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(type|cat|gc|Get-Content|findstr|copy)\b.+(ConsoleHost_history|HistorySavePath)'
  condition: selection
---
title: Searches for private keys
id: 12c11350-0e99-5c64-ac1d-1ca7110c200f
name: windows_keys_searched
description: It names their usual extensions.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1552.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(dir|findstr|where|Get-ChildItem|gci)\b.+\*\.(pfx|p12|ppk|pem|key)\b'
  condition: selection
---
title: Searches Group Policy for passwords
id: 4d3b6056-b868-519c-a752-9f7217ad3eed
name: policy_passwords_searched
description: Old preferences hold them under a published key.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1552.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'cpassword|Get-GPPPassword'
  condition: selection
---
title: Lists the saved credentials
id: 08049f7f-fa3f-5d45-bc70-d5970539529a
name: credential_manager_read
description: The Credential Manager keeps passwords for shares and sites.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1555.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'cmdkey.+/list|vaultcmd.+/list|PasswordVault|vault::(cred|list)'
  condition: selection
---
title: Looks for a password manager's database
id: 9ef3f36d-fa94-563a-bc39-0f256f386792
name: windows_password_manager
description: It holds all of the user's passwords.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1555.005]
logsource:
  product: windows
  category: file_access
detection:
  selection:
    TargetFilename|re|i: '\.kdbx$|\\(Bitwarden\\data\.json|1Password\\data)'
  condition: selection
---
title: Gives a domain controller a master password
id: a0b2e933-e7e5-5da9-8891-565b5ffa99e9
name: skeleton_key
description: Any account then opens with it.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1556.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'misc::skeleton'
  condition: selection
---
title: Adds a password filter
id: caa81275-60bd-5880-a6b2-211f08122472
name: password_filter
description: It is shown every new password in clear text.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1556.002]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\Lsa\\Notification Packages$'
  condition: selection
---
title: Has passwords stored so that they can be decrypted
id: ab1a3ee3-e09f-5abb-bcb3-2a6d6d6550e3
name: reversible_passwords
description: They can then be read from the directory.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1556.005]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '-(AllowReversiblePasswordEncryption|ReversibleEncryptionEnabled) +\$?(true|1)|-reversiblepwd +yes'
  condition: selection
---
title: Turns a second factor off
id: cab1f231-fc54-5287-9b75-998a2051bf01
name: second_factor_removed
description: A password alone then opens the account.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1556.006]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'StrongAuthentication(Requirements|Methods) +@\(\)|Remove-MgUserAuthentication\w+Method'
  condition: selection
---
title: Tampers with the link between a domain and the cloud
id: 2d7b2952-b12b-588e-88c7-311284b864e1
name: hybrid_login_changed
description: It can then accept or record any login.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1556.007]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Install-AADIntPTASpy|Get-AADIntSyncCredentials|Microsoft\.IdentityServer\.Servicehost\.exe\.config'
  condition: selection
---
title: Adds a network provider
id: 12a92f5e-614f-531f-926e-134d3386c537
name: network_provider
description: It is told each password at login.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1556.008]
logsource:
  product: windows
  category: registry_set
detection:
  selection:
    TargetObject|re|i: '\\NetworkProvider\\ProviderPath$'
  condition: selection
---
title: Answers other computers' name lookups falsely
id: 597a1e68-8af1-5b56-abd2-fb8899a02295
name: names_poisoned
description: They then log in to it.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1557.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\b(Invoke-)?Inveigh\b|\bResponder\.(exe|py)\b|ntlmrelayx'
  condition: selection
---
title: Sets a false hardware address for a neighbour
id: 81f9a5d7-32bf-578b-8736-d409f25c7ddd
name: windows_arp_changed
description: Its traffic then goes elsewhere.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1557.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: '\barp(\.exe)?"? +[-/]s |netsh.+(add|set) +neighbors|\barpspoof\b'
  condition: selection
---
title: Forges a Kerberos ticket for a whole domain
id: 8173aa5c-5086-5146-b648-d0cac66ad7d7
name: golden_ticket
description: It is made with the key of krbtgt.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1558.001]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'kerberos::golden(?!.*/service)|\bgolden +/(aes|rc4)'
  condition: selection
---
title: Forges a Kerberos ticket for one service
id: 25e36e3b-2734-56f1-930b-9ecfd4a14623
name: silver_ticket
description: It is made with that service's key.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1558.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'kerberos::golden.+/service|\bsilver +/service'
  condition: selection
---
title: Collects service tickets to crack
id: 5a63c120-3271-5445-a854-2196c35223ad
name: service_tickets_taken
description: This is called Kerberoasting.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1558.003]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'kerberoast|KerberosRequestorSecurityToken|setspn.+-q +\*/\*'
  condition: selection
---
title: Collects logins that need no pre-authentication
id: 7c77f60c-cc94-5573-9176-4550999ac242
name: preauthentication_abused
description: Their answers can be cracked.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1558.004]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'asreproast|GetNPUsers|-PreauthNotRequired'
  condition: selection
---
title: Forges a SAML token, or takes the key for that
id: 9e340295-8c5a-528e-97dc-7dc3b967b87c
name: saml_token_forged
description: It opens any account of the federation.
author: Detonator
level: high
tags: [attack.credential-access, attack.t1606.002]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'New-AADIntSAML2?Token|Export-AADIntADFS\w*Certificate|\bADFSDump\b'
  condition: selection
---
title: Exports a certificate with its key
id: 10d012b5-059a-5f7b-8989-99b44347e6a4
name: certificate_exported
description: It can stand in for a password.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1649]
logsource:
  product: windows
  category: windows_command
detection:
  selection:
    Command|re|i: 'Export-PfxCertificate|certutil.+[-/]exportpfx|crypto::certificates|\bcertify(\.exe)?"? +(request|find)'
  condition: selection
