#!/bin/bash
# Makes the parts of an image that come from packages, a recipe, a base or an import.
#
#   build-root.sh NAME=VALUE...     the names are those set below; images/build.c gives them
#
# Writes kernel (uncompressed), root, modules (the cpio archive that the initramfs starts from) and notes
# (for the manifest). Progress goes to descriptor 3. The root is EROFS layers, end to end: the base's, the
# packages' files, and what their scripts and the recipe changed.
#
# This machine only downloads and unpacks files. The packages' own scripts run as root, so they run in
# an emulated computer with no network. The build therefore needs no privilege, mount or namespace.
set -euo pipefail
umask 022
export PATH=$PATH:/usr/sbin:/sbin LC_ALL=C

output='' downloads='' recipe='' imported='' suite='' hostname='' build_memory='' packages='' users='' runs=''
base_digest='' base_kernel='' base_root='' base_modules='' base_packages='' base_diverted='' afresh=''
declare "$@"

scripts=$(dirname "$(realpath "$0")")
work=$output/work
supplies=$work/supplies
kept=''
# shellcheck source=images/scripts/download.sh
source "$scripts/download.sh"
# shellcheck source=images/scripts/kernel.sh
source "$scripts/kernel.sh"
# shellcheck source=images/scripts/powershell.sh
source "$scripts/powershell.sh"
# shellcheck source=images/scripts/emulator.sh
source "$scripts/emulator.sh"

# The caller sends SIGTERM on dying.
child=''
trap '[[ -z $child ]] || kill "$child"; exit 143' TERM
interruptible() {
    "$@" &
    child=$!
    wait "$child"
    child=''
}

step() { echo "  $*" >&3; }

archive() { (cd "$1" && find . -mindepth 1 | sort | cpio -o -H newc -R 0:0 --quiet); }

make_layer() { mkfs.erofs --quiet --all-root -x -1 "$1" "$2"; }

unpack_packages() {
    local partial=$work/kept installed diverted
    read -ra installed <<<"$base_packages"
    read -ra diverted <<<"$base_diverted"
    step "unpacking $((${#essential_files[@]} + ${#other_files[@]})) packages"
    interruptible /usr/bin/python3 -BI "$scripts/unpack.py" "$work/tree" "$partial/tasks" \
        --installed "${installed[@]%%=*}" --diverted "${diverted[@]}" \
        --essential "${essential_files[@]}" --others "${other_files[@]}"
    [[ $base_root ]] || take_kernel "$work/tree" "$partial"
    make_layer "$partial/unpacked" "$work/tree"
    rm -rf "${kept%/*}"
    mkdir "${kept%/*}"
    mv "$partial" "$kept"
    # The emulated computer need not wait for this.
    { rm -rf "$work/tree" && sync -f "$kept" && touch "$kept/whole"; } &
}

# The work on the packages is kept for as long as they, the base and our scripts are the same.
gather_packages() {
    local chosen
    read -ra chosen <<<"$packages"
    step "downloading packages of Debian $suite"
    download_packages "$suite" "$downloads" "$base_packages" "${chosen[@]}"
    kept=$downloads/layers/$(cat - "$downloads/all" "$scripts"/*.{sh,py} <<<"$base_digest" | sha256sum | cut -c -32)
    [[ -e $kept/whole && -z $afresh ]] || unpack_packages
    layers+=("$kept/unpacked")
    if [[ -e $kept/configured ]]; then
        step "resuming with the packages that an earlier build configured"
        layers+=("$kept/configured")
    else
        cp -r "$kept/tasks" "$supplies/"
    fi
}

gather_recipe() {
    local part
    for part in files decoys; do
        [[ -d $recipe/$part ]] || continue
        cp -rLT "$recipe/$part" "$supplies/$part"
        chmod -R u=rwX,go=rX "$supplies/$part"
    done
    [[ ! -f $recipe/setup.sh ]] || sed '1s/^\xef\xbb\xbf//; s/\r$//; s/\r/\n/g' "$recipe/setup.sh" >"$supplies/setup.sh"
    echo "$hostname" >"$supplies/hostname"
    echo "$users" >"$supplies/users"
}

# The agent learns from these files what kind of image it is in.
add_traits() {
    local trait
    mkdir -p "$work/traits/traits"
    for trait in $runs ${imported:+no-init}; do
        : >"$work/traits/traits/$trait"
    done
    archive "$work/traits" >>"$output/modules"
}

mkdir -p "$supplies"
layers=(${base_root:+"$base_root"})
[[ " $runs " != *" windows "* ]] || gather_powershell
[[ -z $packages ]] || gather_packages
if [[ $imported ]]; then
    cp -rLT --reflink=auto "$imported" "$supplies/imported"
    cp "$scripts/imported-ready.sh" "$output/ready"
else
    gather_recipe
fi
cat "${base_kernel:-$kept/kernel}" >"$output/kernel"
cat "${base_modules:-$kept/modules}" >"$output/modules"
add_traits
step "putting the root together in an emulated computer"
run_installer "${layers[@]}"
[[ -z $imported ]] || layers=()
cat "${layers[@]}" "$work/changes" >"$output/root"
wait
chmod -R u+rwX "$work"
rm -rf "$work"
