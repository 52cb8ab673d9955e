#!/bin/bash
# Makes the parts of an image that come from Debian packages.
#
#   build-root.sh RECIPE_FOLDER DOWNLOAD_FOLDER OUTPUT_FOLDER
#
# Writes kernel (uncompressed), root (EROFS), modules (the cpio archive that the initramfs starts
# from), packages (name and version on each line), ready and memory. Progress goes to descriptor 3.
#
# This machine only downloads and unpacks files. The packages' own scripts run as root, so they run in
# an emulated computer with no network. The build therefore needs no privilege, mount or namespace.
set -euo pipefail
umask 022
export PATH=$PATH:/usr/sbin:/sbin LC_ALL=C

recipe=$1 downloads=$2 output=$3
scripts=$(dirname "$(realpath "$0")")
work=$output/work
suite='' memory_mib='' packages=()
# shellcheck source=images/recipes/server/recipe.sh
source "$recipe/recipe.sh"
# shellcheck source=images/scripts/download.sh
source "$scripts/download.sh"

# The agent loads these before there is a root to load them from.
boot_modules=(virtio_blk virtio_net virtio-rng erofs overlay)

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

# Decompressing is slow under emulation, so the packages are handed over uncompressed.
copy_uncompressed() {
    mkdir -p "$work/parts" "$2"
    echo 2.0 >"$work/parts/debian-binary"
    dpkg-deb --ctrl-tarfile "$1" >"$work/parts/control.tar"
    dpkg-deb --fsys-tarfile "$1" >"$work/parts/data.tar"
    ar rcS "$2/${1##*/}" "$work/parts"/{debian-binary,control.tar,data.tar}
}

# The layout is described in installer.sh.
gather_supplies() {
    local file folder
    for folder in bin sbin lib lib32 lib64; do
        mkdir -p "$work/supplies/base/usr/$folder"
        ln -s "usr/$folder" "$work/supplies/base/$folder"
    done
    for file in "${essential_files[@]}"; do
        copy_uncompressed "$file" "$work/supplies/essential"
        extract "$work/supplies/essential/${file##*/}" "$work/supplies/base"
    done
    rm -rf "$work"/supplies/base/usr/share/{doc,man,locale}/*
    for file in "${other_files[@]}"; do
        copy_uncompressed "$file" "$work/supplies/others"
    done
    cp -rL "$recipe/files" "$recipe/setup.sh" "$work/supplies/"
    chmod -R u=rwX,go=rX "$work/supplies/files"
}

# Offsets are those of the x86 boot protocol: setup_sects, payload_offset and payload_length.
# The payload's last four bytes are its unpacked size, not part of the compressed stream.
decompress_kernel() {
    local sectors offset length
    sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
    dd if="$1" iflag=skip_bytes,count_bytes bs=1M status=none \
        skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4)) | zstd -dq >"$output/kernel"
}

archive() { (cd "$1" && find . -mindepth 1 | sort | cpio -o -H newc -R 0:0 --quiet); }

# /modules/* are loaded in the order of their names.
unpack_kernel() {
    local file release number=10
    mkdir -p "$work"/kernel/usr/lib "$work/initramfs/modules"
    ln -s usr/lib "$work/kernel/lib"
    for file in "$work"/supplies/others/linux-image-*.deb; do
        extract "$file" "$work/kernel"
    done
    release=$(ls "$work/kernel/lib/modules")
    decompress_kernel "$work/kernel/boot/vmlinuz-$release"
    depmod -C /dev/null -b "$work/kernel" "$release"
    mkdir -p "$work/supplies/files/usr/lib/modules/$release"
    cp "$work/kernel/lib/modules/$release"/modules.* "$work/supplies/files/usr/lib/modules/$release/"

    modprobe -C /dev/null -d "$work/kernel" -S "$release" --show-depends -a "${boot_modules[@]}" |
        sed -n 's/^insmod \(.*\.ko[.a-z]*\).*/\1/p' | awk '!seen[$0]++' >"$work/modules"
    while read -r file; do
        xz -dcf "$file" >"$work/initramfs/modules/$number-$(basename "$file" .xz)"
        number=$((number + 1))
    done <"$work/modules"
    archive "$work/initramfs" >"$output/modules"
}

relay_progress() {
    local line
    while IFS= read -r line; do
        line=${line%$'\r'}
        echo "$line"
        [[ $line != 'installer: '* ]] || step "  ${line#installer: }"
    done
}

run_installer() {
    local blocks
    install -D /bin/busybox "$work/initramfs/bin/busybox"
    install "$scripts/installer.sh" "$work/initramfs/init"
    archive "$work/initramfs" >"$work/installer"
    mkfs.erofs --quiet --all-root "$work/supplies.erofs" "$work/supplies"
    truncate -s 8G "$work/root"

    # Relative names, since QEMU would split a path at its commas.
    cd "$work"
    interruptible qemu-system-x86_64 -M pc -accel tcg -cpu qemu64,+rdrand -m 1536 -nodefaults \
        -no-user-config -display none -no-reboot -serial stdio -kernel ../kernel -initrd installer \
        -drive if=virtio,format=raw,readonly=on,file=supplies.erofs \
        -drive if=virtio,format=raw,cache=unsafe,file=root \
        -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off init_on_alloc=0 lsm=capability' \
        </dev/null > >(relay_progress)

    # The EROFS superblock, which is written last, has the count of 4 KiB blocks.
    blocks=$(od -An -tu4 -j $((1024 + 36)) -N4 root)
    ((blocks > 0)) || { echo "the packages could not be installed"; return 1; }
    truncate -s $((blocks * 4096)) root
    mv root "$output/root"
    cd "$output"
}

mkdir "$work"
step "downloading Debian $suite and ${#packages[@]} chosen packages"
download_packages "$suite" "$downloads" "${packages[@]}"
step "unpacking the kernel and $((${#essential_files[@]} + ${#other_files[@]})) packages"
gather_supplies
unpack_kernel
step "installing them in an emulated computer (about five minutes)"
run_installer
for file in "${essential_files[@]}" "${other_files[@]}"; do
    # shellcheck disable=SC2016
    dpkg-deb --show --showformat='${Package}\t${Version}\n' "$file"
done | sort >"$output/packages"
cp "$recipe/ready.sh" "$output/ready"
echo "$memory_mib" >"$output/memory"
chmod -R u+rwX "$work"
rm -rf "$work"
