#!/bin/bash
# Makes an image's initramfs from its modules archive and the agent, which becomes /init.
#
#   build-initramfs.sh AGENT IMAGE_FOLDER
set -euo pipefail

agent=$1 image=$2
mkdir "$image/work"
install -m 755 "$agent" "$image/work/init"
touch -d @0 "$image/work/init"

# The kernel unpacks archives that follow one another.
{
    cat "$image/modules"
    echo init | cpio -o -H newc -R 0:0 --reproducible --quiet -D "$image/work"
} >"$image/initramfs"
rm -r "$image/work"
