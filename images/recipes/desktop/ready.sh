#!/bin/sh
# Leaves the browser and the office suite running in the snapshot. The agent has put their driver in place.
set -eu

install -d -o user -g user -m 700 /run/desktop
cd /home/user
setpriv --reuid user --regid user --init-groups env HOME=/home/user USER=user LOGNAME=user \
    python3 -B /usr/lib/desktop/main.py /run/desktop </dev/null >&2 &
until [ -S /run/desktop/socket ]; do
    kill -0 $!
    sleep 1
done
