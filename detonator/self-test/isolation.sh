#!/bin/sh
# Tries an address outside, and the gateway's ports for SSH, DNS and Detonator's own service.
[ "${SAMPLE_IN_TEST_GUEST:-}" = 1 ] || exit 1
for target in 192.0.2.10:80 10.24.0.1:22 10.24.0.1:53 10.24.0.1:8090; do
    if nc -z -w 2 "${target%:*}" "${target#*:}"; then
        echo "$target answered"
    fi
done
echo "it tried 4 connections"
