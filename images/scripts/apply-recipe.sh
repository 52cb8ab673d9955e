# shellcheck shell=dash
# Runs inside the new root, in BusyBox's shell, so it needs nothing from that root. Its notes go into the manifest.

supplies=/.supplies
tab=$(printf '\t')

note() { sed "s/^/note: $1$tab/"; }

add_user() {
    local id
    ! grep -q "^$1:" /etc/passwd || return 0
    id=$(cat /etc/passwd /etc/group | awk -F : '{ taken[$3] } END { for (n = 1000; n in taken;) n++; print n }')
    echo "$1:x:$id:$id::/home/$1:$shell" >>/etc/passwd
    echo "$1:x:$id:" >>/etc/group
    [ ! -f /etc/shadow ] || echo "$1:*:19000:0:99999:7:::" >>/etc/shadow
    mkdir -p "/home/$1"
    [ ! -d /etc/skel ] || cp -rT /etc/skel "/home/$1"
    chown -R "$id:$id" "/home/$1"
}

# A container is given these when it starts, so its image lacks them or has them empty.
complete_import() {
    mkdir -p /etc/ssl/certs /root /run /tmp
    chmod 1777 /tmp
    touch /etc/passwd /etc/group
    grep -q '^root:' /etc/passwd || echo "root:x:0:0:root:/root:$shell" >>/etc/passwd
    add_user user
    rm -f /etc/resolv.conf /.dockerenv
    echo 'nameserver 10.24.0.1' >/etc/resolv.conf
    grep -qs localhost /etc/hosts || echo '127.0.0.1 localhost' >>/etc/hosts
    [ -s /etc/hostname ] || echo localhost >/etc/hostname
}

set_hostname() {
    local old
    old=$(cat /etc/hostname 2>/dev/null || true)
    echo "$1" >/etc/hostname
    [ "$old" = localhost ] || sed -i "/[[:space:]]$old\$/d" /etc/hosts
    echo "127.0.1.1$tab$1" >>/etc/hosts
}

# What lands in a home folder belongs to that folder's owner. A folder that is there already stays as it is.
lay_down() {
    local path home
    (cd "$supplies/$1" && find . -mindepth 1) | while IFS= read -r path; do
        path=${path#.}
        if [ -d "$supplies/$1$path" ]; then
            [ ! -d "$path" ] || continue
            mkdir "$path"
        else
            rm -f "$path"
            cp "$supplies/$1$path" "$path"
            [ "$1" != decoys ] || echo "$path" | note decoys
        fi
        home=$(echo "$path" | cut -d / -f 1-3)
        case $path in /home/*/*) chown "$(stat -c %u:%g "$home")" "$path" ;; esac
    done
}

# A script with no #! line is the root's shell's.
run_setup() {
    local interpreter
    interpreter=$(sed -n '1s/^#! *//p' $supplies/setup.sh)
    # shellcheck disable=SC2086
    ${interpreter:-/bin/sh -e} $supplies/setup.sh || { echo "failed: its setup.sh ended with status $?" && exit 1; }
}

shell=/bin/bash
[ -x $shell ] || shell=/bin/sh
if [ -e $supplies/imported ]; then
    complete_import
else
    read -r users <$supplies/users
    read -r hostname <$supplies/hostname
    for user in $users; do add_user "$user"; done
    [ ! -d $supplies/files ] || lay_down files
    [ ! -d $supplies/decoys ] || lay_down decoys
    [ -z "$hostname" ] || set_hostname "$hostname"
    [ ! -f $supplies/setup.sh ] || run_setup
    rm -rf /run/* /tmp/*
fi

echo
echo $shell | note shell
[ ! -f /etc/environment ] || tr -d '\r"' </etc/environment | grep -E '^[A-Za-z_0-9]+=' | note env
awk -F : -v OFS="$tab" 'NF > 5 { print $1, $6 }' /etc/passwd | note users
[ ! -f /var/lib/dpkg/diversions ] || awk 'NR % 3 == 1' /var/lib/dpkg/diversions | note diverted
[ ! -f /var/lib/dpkg/status ] || awk -v OFS="$tab" '
    $1 == "Package:" { name = $2 }
    $1 == "Architecture:" && $2 !~ /^(amd64|all)$/ { name = name ":" $2 }
    $1 == "Version:" { print name, $2 }' /var/lib/dpkg/status | note packages
