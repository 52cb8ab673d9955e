title: Part
name: part
logsource: {category: process_creation}
detection:
  one: {CommandLine|contains|all|windash: [a, -b], Image|re|i: '^/.*a$'}
  two: [{User|base64offset|contains: a}, {Image|fieldref: User}, {User|exists: true}, {User|utf16le|base64: a}]
  words: ['*a?', 'b\*']
  condition: 1 of them or not (all of t* and one)
---
title: Address
name: address
logsource: {category: network_connection}
detection:
  it: {DestinationIp|cidr: [192.0.2.0/24, '2001:db8::/32']}
  port: {DestinationPort|gte: 10}
  condition: it or port
---
title: Count
name: count
correlation: {type: event_count, rules: [part], group-by: [User], timespan: 5s, condition: {gte: 2}}
---
title: Values
correlation: {type: value_count, rules: [part], timespan: 1m, condition: {field: Image, gt: 1}, generate: true}
---
title: Order
correlation:
  type: temporal_ordered
  rules: [count, address]
  group-by: [who]
  aliases: {who: {count: User, address: Image}}
  timespan: 1h
