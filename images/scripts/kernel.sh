# shellcheck shell=bash disable=SC2154
# Part of build-root.sh: takes the kernel and its first modules out of the unpacked packages.

# The agent loads these before there is a root to load them from.
boot_modules=(virtio_blk virtio_net virtio-rng erofs overlay)

# Offsets are those of the x86 boot protocol: setup_sects, payload_offset and payload_length.
# The payload's last four bytes are its unpacked size, not part of the compressed stream.
decompress_kernel() {
    local sectors offset length
    sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
    dd if="$1" iflag=skip_bytes,count_bytes bs=1M status=none \
        skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4)) | zstd -dq
}

# take_kernel TREE FOLDER: writes kernel and modules. /modules/* are loaded in the order of their names.
take_kernel() {
    local file release number=10
    release=$(ls "$1/lib/modules") || { echo "a recipe that has a suite must name a linux-image package"; return 1; }
    decompress_kernel "$1/boot/vmlinuz-$release" >"$2/kernel"

    mkdir -p "$work/initramfs/modules"
    modprobe -C /dev/null -d "$1" -S "$release" --show-depends -a "${boot_modules[@]}" |
        sed -n 's/^insmod \(.*\.ko[.a-z]*\).*/\1/p' | awk '!seen[$0]++' >"$work/modules"
    while read -r file; do
        xz -dcf "$file" >"$work/initramfs/modules/$number-$(basename "$file" .xz)"
        number=$((number + 1))
    done <"$work/modules"
    archive "$work/initramfs" >"$2/modules"
}
