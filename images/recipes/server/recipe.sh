# shellcheck shell=bash disable=SC2034
# The default guest: a small Debian server with the tools that Linux malware expects to find.
#
# Beside this file: files/ is copied over the root, setup.sh then runs inside it, and ready.sh runs
# in the booted guest just before its snapshot is taken.

suite=bookworm
memory_mib=512

packages=(
    # 6.12 has what the machine and the monitor need: PVH boot, BTF and the BPF security module.
    linux-image-6.12-cloud-amd64 initramfs-tools kmod

    systemd systemd-sysv udev dbus libpam-systemd cron at openssh-server openssh-client sudo
    bash python3 perl libc6-i386
    curl wget ca-certificates netcat-traditional iproute2 iputils-ping net-tools iptables netbase openssl
    procps psmisc lsof file less nano bzip2 xz-utils unzip e2fsprogs erofs-utils tzdata
)
