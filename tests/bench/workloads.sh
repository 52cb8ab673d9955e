#!/bin/sh
# Prints "LABEL WORKLOAD NANOSECONDS" for three turns of each workload, after one that fills the caches.
[ "$SAMPLE_IN_TEST_GUEST" = 1 ] || exit 99

# shellcheck disable=SC2317
programs() {
    for _ in $(seq 100); do /bin/true; done
}

# shellcheck disable=SC2317
files() {
    cp -r /usr/share/zoneinfo/America /tmp/copy
    find /tmp/copy -type f -exec cat {} + >/dev/null
    rm -r /tmp/copy
}

for turn in 0 1 2 3; do
    for workload in programs files; do
        start=$(date +%s%N)
        $workload
        [ $turn = 0 ] || echo "$1 $workload $(($(date +%s%N) - start))"
    done
done
