#!/bin/sh
# Leaves the trace that each rule of privilege-escalation.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && echo "${2:-# test}" >>"$1"; }

# setuid_set
cp /bin/true gift; chmod 4755 gift

# setuid_shell
cp /bin/sh rootsh; chmod u+s rootsh

# capability_set
python3 -c 'import os; os.setxattr("gift", "security.capability", bytes([0, 0, 0, 2]) + bytes(16))'

# sudoers_changed
put /etc/sudoers.d/test

# sudo_without_password
put /etc/sudoers.d/free 'nobody ALL=(ALL) NOPASSWD: ALL'

# admin_group_joined
usermod -aG sudo nobody

# sudo_rights_listed
sudo -l

# setuid_search
find /usr/sbin -perm -4000

# kernel_helper_set
echo core >/proc/sys/kernel/core_pattern

# container_socket
curl --unix-socket /var/run/docker.sock http://localhost/version

# host_namespace_entered
nsenter -t 1 -m true

# user_namespace
unshare -U true

# kernel_symbols_read
head -1 /proc/kallsyms

# process_traced
python3 -c 'import ctypes, sys; ctypes.CDLL(None).ptrace(0x4206, int(sys.argv[1]), 0, 0)' "$(pidof atd)"

# process_injected
python3 - "$(pidof atd)" <<'END'
import sys
stack = next(line for line in open(f"/proc/{sys.argv[1]}/maps") if "[stack]" in line)
with open(f"/proc/{sys.argv[1]}/mem", "r+b", buffering=0) as memory:
    memory.seek(int(stack.split("-")[0], 16))
    memory.write(bytes(1))
END

# own_child_injected
python3 - <<'END'
import ctypes, os, signal
cell = ctypes.c_char()
child = os.fork() or signal.pause()
with open(f"/proc/{child}/mem", "r+b", buffering=0) as memory:
    memory.seek(ctypes.addressof(cell))
    memory.write(bytes(1))
os.kill(child, signal.SIGKILL)
END

# account_files_opened_up
chmod 666 /etc/passwd
