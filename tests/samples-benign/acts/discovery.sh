#!/bin/sh
# Leaves the trace that each rule of discovery.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null

# system_information
uname -a

# user_identity
whoami

# accounts_listed
cut -d: -f1 /etc/passwd

# groups_listed
getent group

# processes_listed
ps ax

# network_configuration
ip addr

# connections_listed
ss -t

# public_address
getent hosts api.ipify.org.test

# software_listed
dpkg -l cron

# services_listed
systemctl list-units cron.service

# security_software_search
test -d /opt/CrowdStrike

# known_hosts_read
cat /root/.ssh/known_hosts

# container_check
test -e /.dockerenv

# writable_search
find /var/tmp -writable

# documents_search
find /home -name '*.docx'

# password_policy_read
chage -l root

# login_logs_read
cat /var/log/auth.log

# address_scan
python3 -c 'import socket
for host in range(1, 61): socket.socket().connect_ex((f"192.0.2.{host}", 23))'

# port_scan
nc -z 198.51.100.1 1000-1060

# scanner_wanted
command -v masscan

# survey
# The acts above add up to this.
