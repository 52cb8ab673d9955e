#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the emulated computer in which build-root.sh has the root put together.
#
# /dev/vda holds the supplies: base/ (the essential packages, extracted), essential/ and others/ (packages), the
# recipe's parts, or what is imported. /dev/vdc is the base image's root, if there is one. The finished root is
# written to /dev/vdb, which stays empty on a failure. The supplies are at /.supplies for what runs inside.
set -eu
/bin/busybox --install -s /bin
doing='starting'
trap '[ $? = 0 ] || explain; reboot -f' EXIT

explain() {
    if [ "$(df /ram | awk 'NR == 2 { print $4 }')" -lt 65536 ]; then
        echo "failed: there was not room in memory; set build-memory in the recipe"
    fi
    echo "failed: it failed while $doing"
}

begin() {
    doing=$*
    echo "installer: $doing"
}

inside() {
    env -i PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive LC_ALL=C \
        /bin/busybox chroot "$root" /.supplies/busybox sh -ec "$*"
}

furnish() {
    root=$1
    mkdir -p "$root/proc" "$root/sys" "$root/dev" "$root/.supplies"
    mount -t proc proc "$root/proc"
    mount -t sysfs sys "$root/sys"
    mount --bind /dev "$root/dev"
    mount --bind /supplies "$root/.supplies"
}

open_base() {
    mkdir -p /base /ram/upper /ram/work "$1"
    mount -t erofs -o ro /dev/vdc /base
    mount -t overlay -o lowerdir=/base,upperdir=/ram/upper,workdir=/ram/work,xino=on,index=on base "$1"
    furnish "$1"
}

open_empty() {
    mkdir /ram/new
    mount --bind /ram/new /new
}

dpkg='/usr/bin/dpkg --force-depends --force-unsafe-io --force-confnew'

install_essentials() {
    begin "installing the essential packages"
    printf 'path-exclude=/usr/share/%s/*\n' doc man locale >/new/etc/dpkg/dpkg.cfg.d/excludes
    ln -s mawk /new/usr/bin/awk
    : >/new/var/lib/dpkg/status
    inside "$dpkg --install /.supplies/essential/base-passwd_*.deb"
    rm /new/usr/bin/awk
    inside "$dpkg --install /.supplies/essential/mawk_*.deb"
    inside "$dpkg --skip-same-version --install /.supplies/essential/*.deb"
}

# The image has an initramfs of its own, and depmod's results are among the files.
install_packages() {
    mkdir -p /new/usr/local/sbin
    ln -s /bin/true /new/usr/local/sbin/update-initramfs
    ln -s /bin/true /new/usr/local/sbin/depmod
    [ ! -d /supplies/essential ] || install_essentials
    begin "unpacking packages"
    if ls /supplies/others/*_i386.deb >/dev/null 2>&1; then
        inside "$dpkg --add-architecture i386"
    fi
    inside "$dpkg --unpack /.supplies/others/*.deb"
    begin "configuring packages"
    inside '/usr/bin/dpkg --force-unsafe-io --configure --pending'
    rm -f /new/usr/local/sbin/update-initramfs /new/usr/local/sbin/depmod /new/var/cache/debconf/*-old \
        /new/var/lib/dpkg/*-old
}

for module in /modules/*; do insmod "$module" 2>/dev/null || true; done
mkdir -p /dev /proc /new /ram /supplies /finished
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t erofs -o ro /dev/vda /supplies
mount -t tmpfs -o size=90%,mode=755 root /ram
ln -s /proc/self/fd /dev/fd

if [ -e /supplies/imported ]; then
    begin "unpacking what is imported"
    open_empty
    open_base /tools
    mkdir /tools/new
    mount --bind /new /tools/new
    inside '/usr/bin/python3 -B /.supplies/import.py /.supplies/imported /new'
    furnish /new
elif [ -d /supplies/base ]; then
    open_empty
    cp -a /supplies/base/. /new
    furnish /new
else
    open_base /new
fi
[ ! -d /supplies/others ] || install_packages
begin "applying the recipe"
inside '. /.supplies/apply-recipe.sh'

begin "packing the root"
umount -l /new/.supplies
rmdir /new/.supplies
# Bound without what is mounted below it.
mount --bind /new /finished
/usr/bin/mkfs.erofs --quiet /dev/vdb /finished
sync
