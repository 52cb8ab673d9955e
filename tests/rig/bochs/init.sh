#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the computer that Bochs emulates.
set -eu
/bin/busybox --install -s /bin
stty -opost

# A module for a feature that this processor lacks is refused.
for module in /modules/*; do insmod "$module" 2>/dev/null || true; done

mkdir -p /dev /disk /changes /new
mount -t devtmpfs dev /dev
until [ -e /dev/sda ]; do sleep 1; done
mount -t erofs -o ro /dev/sda /disk
mount -t tmpfs changes /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/disk,upperdir=/changes/upper,workdir=/changes/work root /new
mount -t proc proc /new/proc
mount -t sysfs sys /new/sys
mount -t devtmpfs dev /new/dev
chmod 666 /new/dev/kvm /new/dev/net/tun
echo "kvm_intel: ept=$(cat /new/sys/module/kvm_intel/parameters/ept)"
exec switch_root /new /bin/busybox sh -c '/bin/busybox sh /job </dev/null; /bin/busybox sleep 1; /bin/busybox poweroff -f'
