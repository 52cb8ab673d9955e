#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the emulated computer in which build-root.sh has the packages installed.
#
# /dev/vda holds base/ (the essential packages, extracted), essential/ and others/ (the packages), and the
# recipe's files/ and setup.sh. The finished root is written to /dev/vdb, which stays empty on a failure.
set -eu
/bin/busybox --install -s /bin
trap 'reboot -f' EXIT

say() { echo "installer: $*"; }

inside() {
    env -i PATH=/usr/local/sbin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive LC_ALL=C \
        /bin/busybox chroot /new /bin/sh -ec "$*"
}

for module in /modules/*; do insmod "$module" 2>/dev/null || true; done
mkdir -p /dev /new /supplies
mount -t devtmpfs dev /dev
mount -t erofs -o ro /dev/vda /supplies
mount -t tmpfs -o size=90%,mode=755 root /new
cp -a /supplies/base/. /new
mkdir -p /new/proc /new/sys /new/dev /new/mnt /new/usr/local/sbin
mount -t proc proc /new/proc
mount -t sysfs sys /new/sys
mount --bind /dev /new/dev
mount --bind /supplies /new/mnt
ln -s /proc/self/fd /dev/fd

# The image has an initramfs of its own, and depmod's results are among the files.
ln -s /bin/true /new/usr/local/sbin/update-initramfs
ln -s /bin/true /new/usr/local/sbin/depmod
printf 'path-exclude=/usr/share/%s/*\n' doc man locale >/new/etc/dpkg/dpkg.cfg.d/excludes
ln -s mawk /new/usr/bin/awk
: >/new/var/lib/dpkg/status

dpkg='dpkg --force-depends --force-unsafe-io --force-confnew'
say "step 1 of 4: the essential packages"
inside "$dpkg --install /mnt/essential/base-passwd_*.deb"
rm /new/usr/bin/awk
inside "$dpkg --install /mnt/essential/mawk_*.deb"
inside "$dpkg --skip-same-version --install /mnt/essential/*.deb"
say "step 2 of 4: unpacking the others"
inside "$dpkg --unpack /mnt/others/*.deb"
say "step 3 of 4: configuring them"
inside 'dpkg --force-unsafe-io --configure --pending'

say "step 4 of 4: applying the recipe and packing the root"
rm /new/usr/local/sbin/update-initramfs /new/usr/local/sbin/depmod
inside 'cp -rT --remove-destination /mnt/files /; sh /mnt/setup.sh'
rm -rf /new/run/* /new/tmp/* /new/var/cache/debconf/*-old /new/var/lib/dpkg/*-old

# Bound without what is mounted below it.
mount --bind /new /new/mnt
inside 'mkfs.erofs --quiet /dev/vdb /mnt'
sync
