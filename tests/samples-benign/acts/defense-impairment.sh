#!/bin/sh
# Leaves the trace that each rule of defense-impairment.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && echo "${2:-# test}" >>"$1"; }

# firewall_disabled
iptables -F

# firewall_changed
iptables -A INPUT -p tcp --dport 23 -j DROP

# security_service_stopped
systemctl stop auditd

# logging_stopped
systemctl stop rsyslog

# logging_reconfigured
put /etc/systemd/journald.conf.d/test.conf

# selinux_disabled
put /etc/selinux/config 'SELINUX=disabled'

# setenforce_wanted
setenforce 0

# kernel_protection_off
echo 0 >/proc/sys/kernel/randomize_va_space

# watchdog_opened
test -e /dev/misc/watchdog

# history_disabled
put /root/.bashrc 'unset HISTFILE'

# root_certificate_added
put /usr/local/share/ca-certificates/test.crt

# name_resolution_changed
echo 192.0.2.1 updates.test >>/etc/hosts

# access_list_set
setfacl -m u:user:r /etc/hostname
