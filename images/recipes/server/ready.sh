#!/bin/sh
# Runs in the booted guest. The snapshot is taken when this ends with status 0.
set -eu

until [ -S /run/systemd/private ]; do sleep 1; done
systemctl is-system-running --wait >/dev/null || {
    systemctl --failed --no-legend --plain >&2
    exit 1
}

# What is read now is in the snapshot's page cache, so no run waits for the disk to load it.
bash -c true
python3 -B -c 'import os, socket, subprocess'
perl -e 1
curl --version >/dev/null
wget --version >/dev/null

# Work that is unfinished now would be done again in every run.
udevadm settle
while pgrep -x '\(udev-worker\)' >/dev/null; do sleep 1; done
