#!/bin/sh
set -eu
[ -e /proc/sys/fs/binfmt_misc/qemu-arm ] || { echo "no emulator is registered" >&2; exit 1; }

# The commonest are read now, so that they are in the snapshot's page cache.
for emulator in arm mips mipsel; do
    cat "/usr/bin/qemu-$emulator" >/dev/null
done
