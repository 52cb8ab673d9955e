#!/bin/sh
# Runs inside the new root, once its packages and files/ are in place.
set -eu

useradd --create-home --shell /bin/bash --uid 1000 --groups sudo,adm user
chmod 440 /etc/sudoers.d/user
systemd-machine-id-setup

# Setting the date after a restore would set off every calendar timer in the middle of the run.
systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer \
    fstrim.timer systemd-tmpfiles-clean.timer e2scrub_reap.service
# Nobody logs in at a console, and the agent has set up the network and the root already.
systemctl mask getty-static.service getty@tty1.service serial-getty@ttyS0.service \
    systemd-remount-fs.service systemd-pstore.service
# /tmp would be a second file system, and a small one.
systemctl mask tmp.mount

# A server that nobody has ever used gives itself away.
chmod 700 /root
chmod 600 /root/.bash_history
sed 's/^\(apt\|systemctl restart\|nano\)/sudo &/' /root/.bash_history >/home/user/.bash_history
chown user: /home/user/.bash_history
chmod 600 /home/user/.bash_history
