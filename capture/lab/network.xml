<network>
  <name>detonator-{{mode}}</name>
  {{forward}}
  <bridge name="{{bridge}}" stp="off" delay="0"/>
  <dns enable="no"/>
  <ip address="{{host}}" prefix="24"/>
  {{ipv6}}
</network>
