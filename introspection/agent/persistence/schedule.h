/* Tells the host which cron jobs the image has of its own, and works out when the sample's are first due. */
#pragma once

#include "introspection/agent/persistence/persistence.h"

/* Starts zeroed. */
struct schedule {
    struct strings stock; /* the image's own lines */
};

/* Reads the tables, as they will be in the snapshot. */
void schedule_learn(struct schedule *schedule);
void schedule_report(const struct schedule *schedule, struct outbox *outbox);
/*
 * The latest time, by clock_steady and no later than `latest`, at which one of the entries is due for the
 * first time; or 0 if there is none. `proc` is the folder /proc.
 */
int64_t schedule_last_first_firing(const struct schedule *schedule, const struct persistence *persistence,
                                   int proc, int64_t latest);
