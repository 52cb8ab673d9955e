/* The job's processes that wait for a timer. */
#pragma once

#include "introspection/agent/monitor.h"
#include "introspection/outbox.h"

/* When the first of them wakes, by clock_steady, that does so by `latest` and is in no loop; or 0. */
int64_t sleepers_next_waking(const struct monitor *monitor, int64_t latest);
void sleepers_report(const struct monitor *monitor, struct outbox *outbox);
