/* How long a job is watched, by the guest's clock, and when its triggers are pulled. */
#pragma once

#include "introspection/agent/persistence/schedule.h"
#include "introspection/agent/persistence/triggers.h"

struct vigil {
    struct leavings leavings;
    struct schedule schedule;
    struct triggers triggers;
    int64_t started, end, latest_end; /* by clock_steady */
    bool follows_sleepers;
    int64_t next_pull; /* for a job that never comes to rest */
};

void vigil_begin(struct vigil *vigil, const struct wire_sync *plan, struct cursor user);
/* Returns false when the watch is over. `at_rest` says that the job has ended, and the guest is idle. */
bool vigil_goes_on(struct vigil *vigil, bool at_rest);
/* When it must be asked again, at the latest. */
int64_t vigil_next(const struct vigil *vigil);
