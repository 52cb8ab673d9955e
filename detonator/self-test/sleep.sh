#!/bin/sh
# Sleeps for longer than the run's timeout, so it wakes only if idle time is skipped.
[ "${SAMPLE_IN_TEST_GUEST:-}" = 1 ] || exit 1
start=$(date +%s)
sleep 3600
[ $(($(date +%s) - start)) -lt 3600 ] || echo "it woke an hour later"
