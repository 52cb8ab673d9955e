#!/bin/sh
# Looks for what dropper.sh left in the run before.
[ "${SAMPLE_IN_TEST_GUEST:-}" = 1 ] || exit 1
if [ -e /tmp/self-test-mark ] || [ -e /etc/self-test-mark ] ||
    grep -qs self-test-mark /proc/sys/kernel/domainname /proc/[0-9]*/comm; then
    echo "a mark of the earlier run is still there"
else
    echo "no mark is left"
fi
