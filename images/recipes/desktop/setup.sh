#!/bin/sh
# Does once what the two programs would do at each boot.
set -eu

install -d -o user -g user /home/user/Downloads /home/user/Documents
fc-cache --system-only
su user -c 'soffice --headless --terminate_after_init'
