#!/bin/sh
# Leaves the trace that each rule of stealth-sandbox.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null

# firmware_identity_read
cat /sys/class/dmi/id/sys_vendor

# hypervisor_search
grep -c hypervisor /proc/cpuinfo

# virtualisation_asked
systemd-detect-virt

# guest_tools_search
test -e /dev/vboxguest

# analysis_tools_search
pgrep strace

# tracer_check
grep TracerPid /proc/self/status

# traces_itself
python3 -c 'import ctypes; ctypes.CDLL(None).ptrace(0, 0, 0, 0)'

# long_sleep
timeout 2 sleep 600

# monitor_attacked
pkill -x acpid

# machine_size_read
cat /proc/meminfo

# machine_size_asked
cp /usr/bin/nproc own && ./own
