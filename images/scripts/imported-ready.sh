#!/bin/sh
# The ready script of an imported image. No init runs there, so this starts cron, for what a sample leaves it.
for daemon in cron crond; do
    if command -v $daemon >/dev/null; then
        $daemon </dev/null >/dev/null 2>&1
        break
    fi
done
exit 0
