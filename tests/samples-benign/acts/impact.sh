#!/bin/sh
# Leaves the trace that each rule of impact.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && echo "${2:-# test}" >>"$1"; }

# mining_protocol
echo '{"id":1,"method":"mining.subscribe"}' | nc -q 0 pool.test 3333

# mining_pool_name
getent hosts xmr.pool.test

# miner_arguments
/bin/true --donate-level 1

# miner_tuning
echo 0 >/proc/sys/vm/nr_hugepages

# rivals_killed
pkill xmrig

# mass_encryption
python3 - <<'END'
import os
for number in range(12):
    path = f"/srv/{number}.txt"
    for content in b"a test's own file", os.urandom(600):
        with open(path, "wb") as file:
            file.write(content)
    os.rename(path, path + ".locked")
END

# mass_renaming
# The act above does this.

# ransom_note
put /srv/README.txt 'This test says that your files are encrypted, and names bitcoin.'

# mass_deletion
rm -r /usr/share/zoneinfo/Europe

# disk_overwritten
dd if=/dev/zero of=/dev/sdz count=1

# files_shredded
put scrap; shred scrap

# backups_deleted
rmdir /var/backups

# data_service_stopped
systemctl stop mysql

# system_process_killed
pkill -x atd

# account_removed
passwd -l user

# shutdown
shutdown -c

# system_request
echo h >/proc/sysrq-trigger

# defacement
put /etc/motd

# flood
python3 -c 'import socket
port = socket.socket(type=socket.SOCK_DGRAM)
for _ in range(900): port.sendto(bytes(1400), ("192.0.2.9", 9))'
