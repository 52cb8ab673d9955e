#!/bin/sh
# Leaves the trace that each rule of credential-access.yml looks for, and does nothing of use.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99
exec >/dev/null
put() { mkdir -p "$(dirname "$1")" && echo "${2:-# test}" >>"$1"; }

# shadow_read
cat /etc/shadow

# ssh_key_read
cat /root/.ssh/id_rsa

# ssh_host_key_read
cat /etc/ssh/ssh_host_ed25519_key

# secret_folder_listed
ls /root/.gnupg

# cloud_credentials_read
cat /root/.aws/credentials

# service_account_token_read
cat /var/run/secrets/kubernetes.io/serviceaccount/token

# password_file_read
cat /root/.git-credentials

# browser_secrets_read
cat '/root/.config/google-chrome/Default/Login Data'

# keyring_read
cat /root/.local/share/keyrings/login.keyring

# wallet_read
cat /root/.bitcoin/wallet.dat

# history_read
cat /home/user/.bash_history

# password_search
grep -ri password /etc/default

# key_search
find /home -name 'id_rsa*'

# process_memory_read
head -c 0 "/proc/$(pidof cron)/mem"

# environments_harvested
cat /proc/[0-9]*/environ

# metadata_service
nc -z metadata.google.internal.test 80

# pam_changed
put /etc/pam.d/test

# keyboard_read
head -c 0 /dev/input/event9

# packet_socket
python3 -c 'import socket; socket.socket(socket.AF_PACKET, socket.SOCK_RAW)'

# sudo_aliased
put /root/.bash_aliases 'alias sudo=true'

# settings_with_secrets_read
cat /root/.netrc

# keys_logged
showkey -a

# cloud_role_asked
curl -s http://metadata.test/latest/meta-data/iam/security-credentials/
