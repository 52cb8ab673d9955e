# Mails, and the links in any document.
title: Comes from a domain that is spelt to look like another
id: c0bbf3d1-1f13-50e3-a2ca-3287bd162489
name: sender_homograph
description: The letters of the sender's domain pass for those of a brand's, or of the recipient's own.
author: Detonator
level: high
tags: [attack.initial-access, attack.t1566]
logsource:
  category: mail
detection:
  selection:
    Likeness: letters
  condition: selection
---
title: Comes from a look-alike domain
id: e940ad25-7bbc-55f1-b82d-4587d26c43ef
name: sender_look_alike
description: The sender's domain is a slip away from a brand's or the recipient's, or has that name in it.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566]
logsource:
  category: mail
detection:
  selection:
    Likeness: [typo, prefix, words]
  condition: selection
---
title: Has a brand as its sender's name, and comes from elsewhere
id: af5e79e9-37f6-531b-ab98-bdd2193e9462
name: sender_claims_brand
description: Mail programs show the name, and often hide the address.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566]
logsource:
  category: mail
detection:
  selection:
    Brand|exists: true
    SenderName|re|i: '^\W*\w+([ .](com|365|support|security|team|service|services|account|billing|online|inc))*\W*$'
  condition: selection
---
title: Failed DMARC
id: 757a904b-634a-5d8b-9754-1ed8a14f096b
name: dmarc_failed
description: The receiving server recorded that the sender's domain does not vouch for this mail.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566]
logsource:
  category: mail
detection:
  selection:
    Dmarc: fail
  condition: selection
---
title: Failed SPF or DKIM
id: 87ce07f8-aced-51d7-af9e-9c5500ef9833
name: spf_or_dkim_failed
description: Forwarding and mailing lists cause this too.
author: Detonator
level: low
tags: [attack.initial-access, attack.t1566]
logsource:
  category: mail
detection:
  spf:
    Spf: [fail, softfail]
  dkim:
    Dkim: fail
  condition: spf or dkim
---
title: Has replies sent to another site than the sender's
id: 462fb8d0-1bed-5882-8d1f-3dc46a86db0f
name: replies_go_elsewhere
description: Mailing lists do this, and so does fraud.
author: Detonator
level: low
tags: [attack.initial-access, attack.t1566]
logsource:
  category: mail
detection:
  selection:
    OtherSite: true
  condition: selection
---
title: Has a link whose text names another site
id: 45d28b2a-edd7-537a-9baa-8de73a8b9368
name: link_text_deceives
description: The text is a whole URL in a mail, or a brand's site, and the link leads elsewhere.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: link
detection:
  brand:
    Brand|exists: true
  url:
    Format: mail
    ShownSite|exists: true
    Text|contains: ['://', www.]
  condition: brand or url
---
title: Has a link that leads to another site than it shows
id: 83588910-6ca6-58bc-bf78-1838e6a0fc8c
name: link_text_differs
description: Services that count clicks do this too.
author: Detonator
level: low
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: link
detection:
  selection:
    ShownSite|exists: true
  filter_brand:
    Brand|exists: true
  filter_url:
    Format: mail
    Text|contains: ['://', www.]
  condition: selection and not 1 of filter_*
---
title: Links to a domain that is spelt to look like another
id: 28139db1-f852-5d2b-984f-3e8bf4831b95
name: link_homograph
description: The letters of the link's domain pass for those of a brand's, or of the recipient's own.
author: Detonator
level: high
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: link
detection:
  selection:
    Likeness: letters
  condition: selection
---
title: Links to a look-alike domain
id: affc600d-5aba-514a-bcb5-53fc154ee123
name: link_look_alike
description: The link's domain is a slip away from a brand's or the recipient's, or has that name in it.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: link
detection:
  selection:
    Likeness: [typo, prefix, words]
  filter_picture:
    How: resource
  condition: selection and not filter_picture
---
title: Has a link with a site's name before an @
id: fa9fa281-a44e-5a5d-9b60-3f7dc0ee7d58
name: link_hides_host
description: A browser takes what comes before the @ for a user's name, and goes to what follows.
author: Detonator
level: medium
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: link
detection:
  selection:
    Url|re|i: '^https?://[^/?#@:]*\.[a-z]{2,}[^/?#@:]*@[\w-]+\.'
  condition: selection
---
title: Has a link in a QR code
id: 08269b27-3646-50ba-947e-24153da22352
name: link_in_qr_code
description: Mail filters seldom read one, and a phone opens it outside the company's defences.
author: Detonator
level: low
tags: [attack.initial-access, attack.t1566.002]
logsource:
  category: link
detection:
  selection:
    How: qr
  condition: selection
---
title: Links to a program or a script
id: 33fa714a-5f0f-585d-9a35-1d98f99347d6
name: link_to_program
description: Whoever follows the link is offered something to run.
author: Detonator
level: low
tags: [attack.execution, attack.t1204.001]
logsource:
  category: link
detection:
  selection:
    Url|re|i: '://[^/]+/[^?#]*\.(exe|scr|bat|cmd|vb[se]|wsf|hta|lnk|ps1|msi|iso)([?#]|$)'
  condition: selection
---
title: Links to a part of Windows that runs or fetches code
id: b95ec2b3-7bf6-5222-946b-d7cb144a145e
name: link_to_dangerous_handler
description: These kinds of URL open a troubleshooter, a remote search or an installer, and have no place in a
  document.
author: Detonator
level: high
tags: [attack.execution, attack.t1203]
logsource:
  category: link
detection:
  handler:
    Url|startswith: ['ms-msdt:', 'search-ms:', 'search:', 'ms-appinstaller:', 'ms-officecmd:', 'script:']
  object:
    How: external
    Url|re|i: '^mhtml:https?:|^https?:.*\.(hta|sct|html?!)$'
  condition: handler or object
---
title: Loads something from a file share on the internet
id: 53ec2dca-3f40-5493-a9bd-5cfc6336fcbe
name: link_to_file_share
description: Windows offers the user's password hash to whoever serves it.
author: Detonator
level: medium
tags: [attack.credential-access, attack.t1187]
logsource:
  category: link
detection:
  selection:
    Url|re|i: '^(file:/*)?(\\\\|//)[\w-]+(\.[\w-]+)+(@\w+)*[\\/]'
  filter_inside:
    Site|re: '^(10|127|192\.168|172\.(1[6-9]|2\d|3[01]))\.|\.(local|lan|corp|internal|intra)$'
  filter_workgroup:
    Format: office
    How: [link, external, template]
  condition: selection and not 1 of filter_*
---
title: Loads its template from the web
id: b734ac29-0403-549f-8f43-ea7f47c1e5b7
name: remote_template
description: The template can have the macros that the document itself lacks.
author: Detonator
level: medium
tags: [attack.stealth, attack.t1221]
logsource:
  category: link
detection:
  selection:
    How: template
    Url|startswith: ['http:', 'https:', 'ftp:']
  condition: selection
