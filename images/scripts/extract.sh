#!/bin/bash
# Copies the named members of a tar archive into a folder. Only their bytes are taken, so none becomes a link.
#
#   extract.sh ARCHIVE FOLDER NAME...
set -euo pipefail
export LC_ALL=C

for name in "${@:3}"; do
    cause=$(tar -xO --occurrence "$name" <"$1" 2>&1 >"$2/$name") || {
        echo "its file \"$name\" cannot be unpacked: ${cause%%$'\n'*}"
        exit 1
    }
done
