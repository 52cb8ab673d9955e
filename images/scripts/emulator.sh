# shellcheck shell=bash disable=SC2154
# Part of build-root.sh: runs the emulated computer, whose first process is installer.sh, and follows its progress.

default_build_memory=1792
most_layers=22 # as many as installer.sh has letters for
progress_seconds=15

# layer_bytes FILE OFFSET: an EROFS superblock, which is written last, has the count of 4 KiB blocks.
layer_bytes() { echo $(($(od -An -tu4 -j $(($2 + 1024 + 36)) -N4 "$1") * 4096)); }

# Cuts a disk down to the layer that was written on it. Fails if there is none.
trim_layer() {
    local bytes
    bytes=$(layer_bytes "$1" 0)
    ((bytes > 0)) && truncate -s "$bytes" "$1"
}

# add_disk OPTIONS
add_disk() { disks+=(-drive "if=virtio,format=raw,$1"); }

add_layers() {
    local offset bytes size
    size=$(stat -Lc %s "$1")
    for ((offset = 0; offset < size; offset += bytes)); do
        bytes=$(layer_bytes "$1" $offset)
        ((bytes > 0 && ++layer_count <= most_layers)) || { echo "its base has too many layers"; return 1; }
        add_disk "readonly=on,file.locking=off,offset=$offset,size=$bytes,file=${1//,/,,}"
    done
}

# say_progress DONE TOTAL SECONDS
say_progress() { step "    $1 of $2 packages; about $((($3 * ($2 - $1) / $1 / 10 + 1) * 10)) s more"; }

# If the emulator is on another computer, as in the tests' rig, the layer may arrive only as that ends.
keep_configured() {
    if [[ -e checkpoint && ! -e $kept/configured ]] && trim_layer configured; then
        sync configured
        ln configured "$kept/configured"
    fi
}

relay_progress() {
    local line began=0 said=0 done=0 total=$((${#essential_files[@]} + ${#other_files[@]}))
    while IFS= read -r line; do
        line=${line%$'\r'}
        case $line in
        'note: '*) echo "${line#note: }" >>"$output/notes" ;;
        'installer: '*)
            began=$((SECONDS + !SECONDS)) said=$SECONDS
            step "  ${line#installer: }"
            ;;
        checkpoint:) touch checkpoint && keep_configured ;;
        'failed: '*) [[ -e failure ]] || echo "${line#failed: }" >failure ;;
        *'Oops: int3'*) echo "$line" && { ((began)) || touch stumbled; } ;;
        *) echo "$line" ;;
        esac
        if [[ $line == 'Setting up '* ]] && ((++done < total && done > total / 10 && SECONDS >= said + progress_seconds)); then
            said=$SECONDS
            say_progress "$done" "$total" $((SECONDS - began))
        fi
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
    install /bin/busybox "$scripts"/{configure.sh,apply-recipe.sh,import.py} "$supplies/"
    make_layer "$work/supplies.erofs" "$supplies"
}

run_emulator() {
    local relay
    relay_progress <console &
    relay=$!
    # With norandmaps, QEMU translates a program once.
    interruptible qemu-system-x86_64 -M pc -accel tcg -cpu qemu64,+rdrand -smp "$(($(nproc) > 1 ? 2 : 1))" \
        -m "${build_memory:-$default_build_memory}" -nodefaults -no-user-config -display none -no-reboot \
        -serial stdio -kernel ../kernel -initrd installer.cpio "${disks[@]}" \
        -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off init_on_alloc=0 lsm=capability transparent_hugepage=never nowatchdog norandmaps cryptomgr.notests' \
        </dev/null >console
    wait "$relay"
}

# run_installer FILE...: the files have the lower layers. Leaves the top one in $work/changes.
run_installer() {
    local file disks=() layer_count=0
    make_installer
    cd "$work" || return
    add_disk readonly=on,file=supplies.erofs
    for file in swap configured changes; do
        truncate -s 32G $file
        add_disk "cache=unsafe,file=$file"
    done
    for file; do add_layers "$file"; done

    mkfifo console
    # With two processors, QEMU may run a stale breakpoint while the kernel patches itself as it boots.
    for _ in 1 2 3; do
        rm -f stumbled
        run_emulator
        [[ -e stumbled ]] || break
    done
    keep_configured
    trim_layer changes || { cat failure 2>/dev/null || echo "the emulated computer stopped early"; return 1; }
    cd "$output" || return
}
