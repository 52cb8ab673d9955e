image: {repository: localhost/detonator}
store: s3://bucket/detonator
s3Endpoint: https://s3.test
secrets: {queue: "postgresql://detonator@db.test/detonator", aws-access-key-id: key, aws-secret-access-key: secret,
          first-token: aaaaaaaaaaaaaaaaaaaaaaaa}
settings: {timeout: 100, keep-warm: true, quota: [mail=2000000, 500]}
pools:
  windows: {images: [server, windows], scalesBy: windows, slots: 1, resources: {limits: {memory: 12Gi}}}
networkPolicy:
  database: {to: [{ipBlock: {cidr: 192.0.2.10/32}}], ports: [{port: 5432}]}
  bucket: {to: [{ipBlock: {cidr: 192.0.2.11/32}}], ports: [{port: 443}]}
monitoring: {dashboard: true}
