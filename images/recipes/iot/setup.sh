#!/bin/sh
set -eu

# Several processors have one name for their loader, so each finds its own in the folder that its emulator looks
# in first. The libraries go where that loader looks.
while read -r emulator triplet; do
    ln -s "/usr/$triplet/lib" "/usr/lib/$triplet"
    for loader in "/usr/$triplet"/lib*/ld*.so.[0-9]; do
        place=/usr/gnemul/qemu-$emulator${loader#"/usr/$triplet"}
        mkdir -p "${place%/*}"
        ln -s "$loader" "$place"
    done
done <<TABLE
arm arm-linux-gnueabi
arm arm-linux-gnueabihf
aarch64 aarch64-linux-gnu
m68k m68k-linux-gnu
mips mips-linux-gnu
mipsel mipsel-linux-gnu
mips64 mips64-linux-gnuabi64
mips64el mips64el-linux-gnuabi64
ppc powerpc-linux-gnu
ppc64 powerpc64-linux-gnu
ppc64le powerpc64le-linux-gnu
riscv64 riscv64-linux-gnu
sh4 sh4-linux-gnu
TABLE

# Each emulator that is registered is one more file that the kernel holds open, so only those that we name stay.
for registration in /usr/lib/binfmt.d/qemu-*.conf; do
    case ${registration#*/qemu-} in
    arm* | aarch64* | m68k* | mips* | ppc* | riscv* | sh4* | sparc*) ;;
    *) rm "$registration" ;;
    esac
done
