%YAML 1.1
---
# Suricata reads one capture and writes only its alerts. The variables are those that public rules use.
vars:
  address-groups:
    HOME_NET: "[10.24.0.0/24,fd5c:9a3e:24::/64]"
    EXTERNAL_NET: "!$HOME_NET"
    HTTP_SERVERS: "$HOME_NET"
    SMTP_SERVERS: "$HOME_NET"
    SQL_SERVERS: "$HOME_NET"
    DNS_SERVERS: "$HOME_NET"
    TELNET_SERVERS: "$HOME_NET"
    DC_SERVERS: "$HOME_NET"
    DNP3_SERVER: "$HOME_NET"
    DNP3_CLIENT: "$HOME_NET"
    MODBUS_CLIENT: "$HOME_NET"
    MODBUS_SERVER: "$HOME_NET"
    ENIP_CLIENT: "$HOME_NET"
    ENIP_SERVER: "$HOME_NET"
    AIM_SERVERS: "$EXTERNAL_NET"
  port-groups:
    HTTP_PORTS: "80"
    SHELLCODE_PORTS: "!80"
    ORACLE_PORTS: 1521
    SSH_PORTS: 22
    DNP3_PORTS: 20000
    MODBUS_PORTS: 502
    FILE_DATA_PORTS: "[$HTTP_PORTS,110,143]"
    FTP_PORTS: 21
    GENEVE_PORTS: 6081
    VXLAN_PORTS: 4789
    TEREDO_PORTS: 3544

runmode: single
mpm-algo: ac  # Hyperscan takes far longer to compile the rules than one capture saves
spm-algo: bm
max-pending-packets: 64
classification-file: /etc/suricata/classification.config
reference-config-file: /etc/suricata/reference.config
unix-command: {enabled: no}
stats: {enabled: no}
flow: {memcap: 256mb, prealloc: 100}
defrag: {prealloc: no}
stream:
  memcap: 256mb
  midstream: true
  prealloc-sessions: 16
  reassembly: {memcap: 512mb, depth: 0}
app-layer:
  protocols:
    tls: {enabled: yes, ja3-fingerprints: auto, ja4-fingerprints: auto}
    http:
      enabled: yes
      libhtp:
        default-config: {personality: IDS, request-body-limit: 1mb, response-body-limit: 1mb}
    http2: {enabled: yes}
    quic: {enabled: yes}

logging:
  default-log-level: error
  outputs:
    - file: {enabled: yes, type: json, filename: log.json}
outputs:
  - eve-log:
      enabled: yes
      filename: alerts.json
      types:
        - alert: {metadata: {app-layer: no, flow: no, rule: {metadata: yes, raw: no}}, tagged-packets: no}
