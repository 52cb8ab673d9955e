#!/bin/bash
# Builds the container image from the Debian package, with no daemon. `./detonate --container` calls this.
#
#   build.sh PACKAGE ARCHIVE
set -euo pipefail

here=$(dirname "$(realpath "$0")")
# shellcheck source=images/scripts/download.sh
source "$here/../../images/scripts/download.sh"

# The package fits the libraries of the system that built it.
read -r system suite < <(sh -c '. /etc/os-release; echo "$ID $VERSION_CODENAME"')
if [[ $system != debian ]] || ! sources=$(debian_sources "$suite"); then
    echo "the container is built on Debian, whose apt knows a mirror" >&2
    exit 1
fi

# Without root, mmdebstrap reads the package as another user.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
install -m 644 "$1" "$work/detonator.deb"

# The account has a fixed number, so that an orchestrator can tell that it is not root. Nothing raises privileges.
# shellcheck disable=SC2016
mmdebstrap --quiet --variant=apt --include=ca-certificates \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook='chroot "$1" useradd --uid 10001 --user-group --home-dir /var/lib/detonator detonator' \
    --customize-hook="copy-in $work/detonator.deb /tmp" \
    --customize-hook='chroot "$1" env -u APT_CONFIG apt-get -qq --no-install-recommends install /tmp/detonator.deb >/dev/null' \
    --customize-hook='chroot "$1" find / -xdev -type f -perm /6000 -exec chmod ug-s {} +' \
    --customize-hook='rm -f "$1/etc/machine-id" "$1/etc/hostname" "$1/etc/resolv.conf"' \
    "$suite" "$work/root.tar" - <<<"$sources"

read -r _ mirror _ <<<"$sources"
python3 "$here/oci.py" "$work/root.tar" "$(dpkg-deb --field "$1" Version)" "$mirror" "$2.new"
mv "$2.new" "$2"
