#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the emulated computer in which build-root.sh has the root put together.
#
#   vda         the supplies: our scripts, the recipe's parts or what is imported, and unpack.py's tasks
#   vdb         swap space, since the changes are gathered in a file system in memory
#   vdc         gets the changes once the packages are configured, for a later build to resume from
#   vdd         gets all the changes, as the image's top layer; it stays empty on a failure
#   vde and on  the layers below that one, the lowest first
set -eu
/bin/busybox --install -s /bin
doing='starting'
trap '[ $? = 0 ] || echo "failed: it failed while $doing"; reboot -f' EXIT

begin() {
    doing=$*
    echo "installer: $doing"
}

inside() {
    env -i PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive LC_ALL=C \
        /bin/busybox chroot "$root" /.supplies/busybox sh -ec "$*"
}

# lend FOLDER NAME: shows one of our folders in the root, until it is taken back.
lend() {
    mkdir -p "$1" "$root/$2"
    mount --bind "$1" "$root/$2"
}

take_back() {
    umount -l "$root/$1"
    rmdir "$root/$1"
}

furnish() {
    root=$1
    lend /proc proc
    lend /sys sys
    lend /dev dev
    lend /supplies .supplies
}

# With metacopy, a file's new owner, mode or link does not copy its contents.
open_layers() {
    local disk lower=''
    for disk in /dev/vd[e-z]; do
        top=/${disk##*/}
        mkdir "$top"
        mount -t erofs -o ro "$disk" "$top"
        lower=$top${lower:+:}$lower
    done
    mkdir -p "$1" "$2" /ram/work
    mount -t overlay -o "lowerdir=$lower,upperdir=$2,workdir=/ram/work,redirect_dir=on,metacopy=on,index=off" root "$1"
    furnish "$1"
}

pack() {
    take_back .supplies
    /usr/bin/mkfs.erofs --quiet "$1" /ram/changes
    sync
}

for module in /modules/*; do insmod "$module" 2>/dev/null || true; done
mkdir -p /dev /proc /sys /new /ram /supplies
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t erofs -o ro /dev/vda /supplies
mkswap /dev/vdb >/dev/null
swapon /dev/vdb
mount -t tmpfs -o "size=$(blockdev --getsize64 /dev/vdb),nr_inodes=0,mode=755" changes /ram
ln -s /proc/self/fd /dev/fd

if [ -e /supplies/imported ]; then
    begin "unpacking what is imported"
    open_layers /tools /ram/tools
    lend /ram/changes new
    inside '/usr/bin/python3 -B /.supplies/import.py /.supplies/imported /new'
    mount --bind /ram/changes /new
    furnish /new
else
    open_layers /new /ram/changes
fi
if [ -d /supplies/tasks ]; then
    begin "configuring packages"
    lend "$top" .unpacked
    lend /ram/aside .aside
    inside '. /.supplies/configure.sh'
    take_back .unpacked
    take_back .aside
    pack /dev/vdc
    echo "checkpoint:"
    lend /supplies .supplies
fi
begin "applying the recipe"
inside '. /.supplies/apply-recipe.sh'
begin "packing the changes"
pack /dev/vdd
