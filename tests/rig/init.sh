#!/bin/busybox sh
# shellcheck shell=dash
# The rig's first process. /writable lists the folders to share, starting with the job's.
set -eu
/bin/busybox --install -s /bin
stty -opost -echo

# A module for a feature that this processor lacks is refused.
for module in /modules/*; do insmod "$module" 2>/dev/null || true; done

nine_p=trans=virtio,version=9p2000.L,msize=512000
mkdir -p /host /changes /new
mount -t devtmpfs dev /dev
mount -t 9p -o "$nine_p,ro,cache=loose" root /host
if [ -b /dev/vda ]; then
    mount -t ext4 -o noinit_itable /dev/vda /changes
else
    mount -t tmpfs -o size=70% changes /changes
fi
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work root /new
mount -t proc proc /new/proc
mount -t sysfs sys /new/sys
mount -t cgroup2 cgroup /new/sys/fs/cgroup
echo +cpu +memory +pids >/new/sys/fs/cgroup/cgroup.subtree_control
mount -t devtmpfs dev /new/dev
mkdir -p /new/dev/shm /new/dev/pts
mount -t devpts pts /new/dev/pts
mount -t tmpfs shm /new/dev/shm
mount -t tmpfs run /new/run
# The kernel loads what netfilter and the lab's links need from here.
mkdir -p "/new/lib/modules/$(uname -r)"
mount --bind "/host$(cat /module-folder)" "/new/lib/modules/$(uname -r)"
ln -s /proc/self/fd /new/dev/fd
chmod 666 /new/dev/kvm /new/dev/net/tun

index=0
while IFS= read -r folder; do
    mount -t 9p -o "$nine_p,cache=mmap" "writable$index" "/new$folder"
    index=$((index + 1))
done </writable

ip link set lo up
# shellcheck disable=SC2016
exec switch_root /new /bin/bash -c 'bash "$0/script" </dev/null; sync; /bin/busybox reboot -f' "$(head -n 1 /writable)"
