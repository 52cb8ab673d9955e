#!/bin/bash
# Unpacks Debian's Suricata into a folder for the tests, with the libraries that this computer lacks.
# Installing it would start a daemon, and Debian 12 has it only among its backports.
#
#   tests/unpack-suricata.sh FOLDER
set -euo pipefail

folder=$(realpath -m "$1")
[[ ! -x $folder/usr/bin/suricata ]] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,cache/archives/partial,root}
apt=(apt-get -qqy -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -o "Dir::Cache=$work/cache")
wanted=(suricata)

if [[ -z $(apt-cache madison suricata) ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | sort -u | sed -n 1p)
    printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
        "$mirror" bookworm "$mirror" bookworm-backports >"$work/sources.list"
    apt+=(-o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=- -o "Dir::State::lists=$work/lists")
    wanted=({suricata,libhtp2}/bookworm-backports)
    "${apt[@]}" update
fi
"${apt[@]}" --download-only --no-install-recommends install "${wanted[@]}"
for package in "$work"/cache/archives/*.deb; do
    dpkg --extract "$package" "$work/root"
done
patchelf --force-rpath --set-rpath "$folder/usr/lib/x86_64-linux-gnu:$folder/lib/x86_64-linux-gnu" "$work/root/usr/bin/suricata"
mv -T "$work/root" "$folder"
