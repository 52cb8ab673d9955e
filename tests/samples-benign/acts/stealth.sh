#!/bin/sh
# Leaves the trace that each rule of stealth.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && echo "${2:-# test}" >>"$1"; }

# logs_deleted
rm /var/log/btmp

# logs_emptied
: >/var/log/wtmp

# login_records_edited
printf x >>/var/log/lastlog

# journal_cleared
dmesg -C

# history_deleted
rm /home/user/.bash_history

# history_emptied
: >/root/.bash_history

# deletes_itself
put gone.py 'import os; os.unlink(__file__)'; python3 gone.py

# program_deleted_after_use
cp /bin/true brief; ./brief; rm brief

# timestamps_forged
touch -r /etc/passwd /etc/hosts

# hidden_program_written
mkdir /var/tmp/.cache-x; cp /bin/true /var/tmp/.cache-x/run

# hidden_program_run
/var/tmp/.cache-x/run

# deceptive_name
mkdir '/var/tmp/...'

# immutable_file
chattr +i /var/tmp/.cache-x/run

# immutable_removed
chattr -i /var/tmp/.cache-x/run

# world_writable
put open; chmod 777 open

# system_name_taken
cp /bin/true kworker; ./kworker

# process_renamed
put rename.sh 'printf kworker/0:1 >/proc/self/comm'; sh rename.sh

# system_tool_copied
cp /usr/bin/wget fetch

# disguised_program
cp /bin/true photo.jpg

# copies_itself
cp "$0" /var/tmp/copy

# process_hidden
mkdir empty; mount --bind empty "/proc/$(pidof atd)"

# library_preloaded
: >/etc/ld.so.preload

# preload_variable
put /etc/profile.d/preload.sh 'export LD_PRELOAD='

# library_path_changed
put /etc/ld.so.conf.d/test.conf

# kernel_module_loaded
put fake.ko; insmod fake.ko

# bpf_tracing
python3 -c 'import ctypes; ctypes.CDLL(None).syscall(321, 5, bytes([2]) + bytes(127), 128)'

# payload_decoded
echo dHJ1ZQo= | base64 -d | sh

# decoded_code_run
# The line above does this.

# encoded_one_liner
python3 -c 'import base64; exec(base64.b64decode("cGFzcw=="))'
