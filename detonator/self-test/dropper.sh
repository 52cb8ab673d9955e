#!/bin/sh
# A harmless imitation of a dropper. It leaves marks on the disk, in the kernel and among the processes, which
# revert.sh then looks for. 192.0.2.0/24 is reserved for documentation, so no host has it.
[ "${SAMPLE_IN_TEST_GUEST:-}" = 1 ] || exit 1
cp /bin/sleep /tmp/self-test-mark
/tmp/self-test-mark 3 &
: >/etc/self-test-mark
echo self-test-mark >/proc/sys/kernel/domainname
nc -w 1 192.0.2.10 4444 </dev/null
echo "it left its marks"
