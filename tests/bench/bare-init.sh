#!/tools/busybox sh
# shellcheck shell=dash
# The first process of a guest with no agent and no hooks. It runs the workloads, plain and under strace.
box=/tools/busybox
$box mkdir -p /dev /ro /rw /new
$box mount -t devtmpfs dev /dev
for module in /modules/*; do $box insmod "$module" 2>/dev/null; done
until $box mount -t erofs -o ro /dev/vda /ro 2>/dev/null; do $box sleep 1; done
$box mount -t tmpfs rw /rw
$box mkdir /rw/upper /rw/work
$box mount -t overlay -o noatime,lowerdir=/ro,upperdir=/rw/upper,workdir=/rw/work root /new
$box mount -t devtmpfs dev /new/dev
$box mount -t proc proc /new/proc
$box cp /tools/* /new/tmp
export SAMPLE_IN_TEST_GUEST=1 PATH=/usr/bin:/bin LANG=C.UTF-8
$box chroot /new /bin/sh /tmp/workloads.sh plain
$box chroot /new /bin/sh -c 'LD_LIBRARY_PATH=/tmp /tmp/strace -f -o /tmp/trace env -u LD_LIBRARY_PATH sh /tmp/workloads.sh strace'
$box reboot -f
