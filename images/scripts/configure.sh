# shellcheck shell=dash
# Runs inside the new root, in BusyBox's shell. Finishes the installation that unpack.py began, which describes the tasks.

tasks=/.supplies/tasks
admin=/var/lib/dpkg
dpkg='taskset 1 /usr/bin/dpkg --force-unsafe-io --force-confnew'

# run_preinsts RANK [NAME]
run_preinsts() {
    local rank name architecture script
    while read -r rank name architecture script; do
        [ "$rank $name" = "$1 ${2:-$name}" ] || continue
        DPKG_MAINTSCRIPT_PACKAGE=$name DPKG_MAINTSCRIPT_ARCH=$architecture DPKG_MAINTSCRIPT_NAME=preinst \
            DPKG_MAINTSCRIPT_PACKAGE_REFCOUNT=1 DPKG_ADMINDIR=$admin DPKG_ROOT='' "$script" install </dev/null
    done <$tasks/preinst
}

set_modes() {
    local owner mode path
    while read -r owner mode path; do
        chown "$owner" "$path"
        chmod "$mode" "$path"
    done <$tasks/modes
}

# The base's packages are told of the new files that they are interested in. Then the new ones state their interests.
arrange_triggers() {
    local trigger package
    mkdir -p $admin/triggers
    touch $admin/triggers/File
    while read -r trigger package; do
        [ ! -e "/.unpacked$trigger" ] || /usr/bin/dpkg-trigger --no-await "$trigger"
    done <$admin/triggers/File
    while read -r trigger package; do
        case $trigger in
        /*) echo "$trigger $package" >>$admin/triggers/File ;;
        *) echo "$package" >>"$admin/triggers/$trigger" ;;
        esac
    done <$tasks/interests
}

configure_essentials() {
    ln -s mawk /usr/bin/awk
    ln -s /run /var/run
    ln -s /run/lock /var/lock
    run_preinsts essential base-passwd
    $dpkg --force-depends --configure base-passwd
    rm /usr/bin/awk
    $dpkg --force-depends --configure mawk
    run_preinsts essential
    # shellcheck disable=SC2046
    $dpkg --force-depends --no-triggers --configure $(grep -vxE 'base-passwd|mawk' $tasks/essential)
}

# Python's packages compile the files that dpkg lists for them, which takes long. So those lists are empty for now,
# and the second processor compiles the files.
put_python_aside() {
    local list version
    mkdir /.aside/lists
    for list in "/.unpacked$admin"/info/libpython3.*-minimal*.list "/.unpacked$admin"/info/libpython3.*-stdlib*.list; do
        [ -e "$list" ] || continue
        version=$(basename "$list" | sed 's/^lib//; s/-.*//')
        [ -x "/usr/bin/$version" ] || continue
        cp "$list" /.aside/lists/
        : >"${list#/.unpacked}"
        echo "/usr/bin/$version -E -S /usr/lib/$version/py_compile.py \$(grep '^/usr/lib/$version/.*\\.py\$' $list)"
    done >/.aside/queue
}

# No service is to start, the image has an initramfs of its own, and depmod's results are among the files. Nothing
# waits for the results of the last two, unless a package has a hook for new certificates.
make_stand_ins() {
    local program
    mkdir /.aside/bin
    for program in invoke-rc.d deb-systemd-invoke update-initramfs depmod; do
        ln -s /bin/true /.aside/bin/$program
    done
    for program in '/usr/bin/systemd-hwdb --usr update' /usr/sbin/update-ca-certificates; do
        [ -x "${program%% *}" ] || continue
        case $program in *certificates) [ -z "$(ls /etc/ca-certificates/update.d)" ] || continue ;; esac
        printf '#!/bin/sh\necho "%s" >/.aside/queue\n' "$program" >"/.aside/bin/$(basename "${program%% *}")"
        chmod +x "/.aside/bin/$(basename "${program%% *}")"
    done
    PATH=/.aside/bin:$PATH
}

# Each command in the queue runs once, however often it is asked for.
work_aside() {
    local command
    while read -r command; do
        ! grep -qsxF "$command" /.aside/done || continue
        echo "$command" >>/.aside/done
        taskset -c $(($(nproc) - 1)) /bin/sh -ec "$command" </dev/null || touch /.aside/failed
    done </.aside/queue
}

mkfifo /.aside/queue
work_aside &
exec 9>/.aside/queue
make_stand_ins
set_modes
arrange_triggers
cat $tasks/status >>$admin/status
{ sed -n 's/^Architecture: //p' $tasks/status && find $tasks/debs -type f | sed 's/.*_//; s/\.deb$//'; } |
    sort -u | grep -vxE 'amd64|all' | xargs -rn 1 /usr/bin/dpkg --add-architecture
mkdir -p /usr/share/man/man1 # Java's packages fail without it
[ ! -s $tasks/essential ] || put_python_aside
[ ! -s $tasks/essential ] || configure_essentials
run_preinsts other
[ -z "$(ls $tasks/debs)" ] || $dpkg --force-depends --no-triggers --unpack $tasks/debs/*.deb
$dpkg --configure --pending
exec 9>&-
wait
[ ! -e /.aside/failed ]
[ -z "$(ls /.aside/lists 2>/dev/null)" ] || cp /.aside/lists/* $admin/info/
rm -f /var/cache/debconf/*-old $admin/*-old
