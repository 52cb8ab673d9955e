#!/bin/sh
# Runs in the booted guest. The snapshot is taken when this ends with status 0.
set -eu

until [ -S /run/systemd/private ]; do sleep 1; done

# On a slow or busy host, systemd takes longer to answer than its tools wait. Only the host's limit on the boot
# should end this, so the question is asked until it has an answer.
export SYSTEMD_BUS_TIMEOUT=10min
settled_state() {
    until systemctl is-system-running --wait | grep -xE 'running|degraded|maintenance'; do sleep 1; done
}
failed_units() {
    systemctl --failed --no-legend --plain | cut -d ' ' -f 1
}

# A unit may have failed for the same reason, so each gets a second start.
if [ "$(settled_state)" != running ]; then
    failed_units | xargs -r systemctl restart || true
fi
if [ "$(settled_state)" != running ]; then
    echo "these units failed: $(failed_units | xargs)" >&2
    exit 1
fi

# What is read now is in the snapshot's page cache, so no run waits for the disk to load it.
bash -c true
python3 -B -c 'import os, socket, subprocess'
perl -e 1
curl --version >/dev/null
wget --version >/dev/null
for program in cat chmod cp crontab date grep id ls mkdir mv rm sed sleep touch uname; do
    cat "/usr/bin/$program" >/dev/null
done

# A run adds its certificate authority here. Opening a file to write makes the overlay copy it, which is slow.
: >>/etc/ssl/certs/ca-certificates.crt
: >>/usr/local/share/ca-certificates/corporate-root.crt
rm /usr/local/share/ca-certificates/corporate-root.crt

# Work that is unfinished now would be done again in every run.
until udevadm settle; do sleep 1; done
while pgrep -x '\(udev-worker\)' >/dev/null; do sleep 1; done
