#!/bin/bash
# Makes the parts of an image that come from packages, a recipe, a base or an import.
#
#   build-root.sh NAME=VALUE...     the names are those set below; images/build.c gives them
#
# Writes kernel (uncompressed), root (EROFS), modules (the cpio archive that the initramfs starts
# from) and notes (for the manifest). Progress goes to descriptor 3.
#
# This machine only downloads and unpacks files. The packages' own scripts run as root, so they run in
# an emulated computer with no network. The build therefore needs no privilege, mount or namespace.
set -euo pipefail
umask 022
export PATH=$PATH:/usr/sbin:/sbin LC_ALL=C

output='' downloads='' recipe='' imported='' suite='' hostname='' build_memory='' packages='' users='' runs=''
base_kernel='' base_root='' base_modules='' base_packages=''
declare "$@"

scripts=$(dirname "$(realpath "$0")")
work=$output/work
supplies=$work/supplies
# shellcheck source=images/scripts/download.sh
source "$scripts/download.sh"
# shellcheck source=images/scripts/kernel.sh
source "$scripts/kernel.sh"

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

extract() { dpkg-deb --fsys-tarfile "$1" | tar -xp --no-same-owner --keep-directory-symlink -C "$2"; }

archive() { (cd "$1" && find . -mindepth 1 | sort | cpio -o -H newc -R 0:0 --quiet); }

# Decompressing is slow under emulation, so the packages are handed over uncompressed.
copy_uncompressed() {
    mkdir -p "$work/parts" "$2"
    echo 2.0 >"$work/parts/debian-binary"
    dpkg-deb --ctrl-tarfile "$1" >"$work/parts/control.tar"
    dpkg-deb --fsys-tarfile "$1" >"$work/parts/data.tar"
    ar rcS "$2/${1##*/}" "$work/parts"/{debian-binary,control.tar,data.tar}
}

gather_essentials() {
    local file folder
    for folder in bin sbin lib lib32 lib64; do
        mkdir -p "$supplies/base/usr/$folder"
        ln -s "usr/$folder" "$supplies/base/$folder"
    done
    for file in "${essential_files[@]}"; do
        copy_uncompressed "$file" "$supplies/essential"
        extract "$supplies/essential/${file##*/}" "$supplies/base"
    done
    rm -rf "$supplies"/base/usr/share/{doc,man,locale}/*
}

gather_packages() {
    local file chosen
    read -ra chosen <<<"$packages"
    step "downloading packages of Debian $suite"
    download_packages "$suite" "$downloads" "$base_packages" "${chosen[@]}"
    step "unpacking $((${#essential_files[@]} + ${#other_files[@]})) packages"
    [[ $base_root ]] || gather_essentials
    for file in "${other_files[@]}"; do
        copy_uncompressed "$file" "$supplies/others"
    done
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

relay_progress() {
    local line
    while IFS= read -r line; do
        line=${line%$'\r'}
        case $line in
        'note: '*) echo "${line#note: }" >>"$output/notes" ;;
        'installer: '*) step "  ${line#installer: }" ;;
        'failed: '*) [[ -e $work/failure ]] || echo "${line#failed: }" >"$work/failure" ;;
        *) echo "$line" ;;
        esac
    done
}

# The root may have no mkfs.erofs, so the installer has this machine's. Its threads load libgcc as they end.
make_installer() {
    local program file
    program=$(command -v mkfs.erofs)
    install -D /bin/busybox "$work/installer/bin/busybox"
    install "$scripts/installer.sh" "$work/installer/init"
    for file in "$program" /lib/x86_64-linux-gnu/libgcc_s.so.1 $(ldd "$program" | grep -o '/[^ ]*'); do
        install -D "$file" "$work/installer$file"
    done
    { cat "$output/modules" && archive "$work/installer"; } >"$work/installer.cpio"
}

# The root is put together in RAM. Only what is used of that is taken from this machine.
memory_for_installer() {
    local mib
    mib=$(du -smL "$supplies" 2>/dev/null | cut -f 1) || true
    echo "${build_memory:-$((1024 + mib * (${imported:+7 + }1)))}"
}

run_installer() {
    local blocks relay base_drive=()
    [[ -z $base_root ]] || base_drive=(-drive "if=virtio,format=raw,readonly=on,file.locking=off,file=$base_root")
    make_installer
    install /bin/busybox "$scripts/apply-recipe.sh" "$scripts/import.py" "$supplies/"
    mkfs.erofs --quiet --all-root "$work/supplies.erofs" "$supplies"
    truncate -s 64G "$work/root"

    # Relative names, since QEMU would split a path at its commas. With norandmaps, it translates a program once.
    cd "$work"
    mkfifo console
    relay_progress <console &
    relay=$!
    interruptible qemu-system-x86_64 -M pc -accel tcg -cpu qemu64,+rdrand -m "$(memory_for_installer)" \
        -nodefaults -no-user-config -display none -no-reboot -serial stdio -kernel ../kernel \
        -initrd installer.cpio -drive if=virtio,format=raw,readonly=on,file=supplies.erofs \
        -drive if=virtio,format=raw,cache=unsafe,file=root "${base_drive[@]}" \
        -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off init_on_alloc=0 lsm=capability transparent_hugepage=never nowatchdog norandmaps' \
        </dev/null >console
    wait "$relay"

    # The EROFS superblock, which is written last, has the count of 4 KiB blocks.
    blocks=$(od -An -tu4 -j $((1024 + 36)) -N4 root)
    ((blocks > 0)) || { cat failure 2>/dev/null || echo "the emulated computer stopped early"; return 1; }
    truncate -s $((blocks * 4096)) root
    mv root "$output/root"
    cd "$output"
}

mkdir -p "$supplies"
[[ -z $packages ]] || gather_packages
if [[ $imported ]]; then
    cp -rLT --reflink=auto "$imported" "$supplies/imported"
    cp "$scripts/imported-ready.sh" "$output/ready"
else
    gather_recipe
fi
if [[ $base_root ]]; then
    cat "$base_kernel" >"$output/kernel"
    cat "$base_modules" >"$output/modules"
else
    unpack_kernel
fi
add_traits
step "putting the root together in an emulated computer, which takes minutes"
run_installer
chmod -R u+rwX "$work"
rm -rf "$work"
