#!/bin/sh
# Changes a guest in every place that might last. With "check", it lists the changes that it finds instead.
[ "${SAMPLE_IN_TEST_GUEST:-}" = 1 ] || exit 99

folders='/ /etc /usr/bin /root /home/user /var/log /tmp /run /dev /dev/shm /boot'

if [ "${1:-}" != check ]; then
    for folder in $folders; do echo vandal >"$folder/vandal"; done
    echo 'vandal:x:0:0::/:/bin/sh' >>/etc/passwd
    rm /usr/bin/wget
    hostname vandal
    echo 7 >/proc/sys/vm/swappiness
    ip address add 198.51.100.7/24 dev eth0
    blockdev --setrw /dev/vda
    # In the cache, these bytes would be taken for the root's own, with a result left to chance.
    dd if=/dev/urandom of=/dev/vda bs=64k count=4 oflag=direct 2>/dev/null
    dd if=/dev/urandom of=/vandal.memory bs=1M count=8 2>/dev/null
fi

for folder in $folders; do [ ! -e "$folder/vandal" ] || echo "$folder"; done
! grep -q vandal /etc/passwd || echo account
[ -e /usr/bin/wget ] || echo program
[ "$(hostname)" != vandal ] || echo hostname
[ "$(cat /proc/sys/vm/swappiness)" != 7 ] || echo setting
! ip address | grep -q 198.51.100.7 || echo address
[ ! -e /vandal.memory ] || echo memory
