#!/bin/bash
# Packs files into a tar archive, which appears only once it is whole.
#
#   export.sh ARCHIVE NAME=PATH...
set -euo pipefail

archive=$(realpath -ms -- "$1")
shift
[[ ! -e $archive || -f $archive ]] || { echo "$archive is not a file"; exit 1; }
part=$archive.$$.part
links=$(mktemp -d)
trap 'rm -rf "$links" "$part"' EXIT

for member; do
    ln -s "${member#*=}" "$links/${member%%=*}"
done
tar -ch --owner=0 --group=0 --numeric-owner --mode=644 -C "$links" "${@%%=*}" | cat >"$part"
sync "$part"
mv -T "$part" "$archive"
