/* How long a job is watched, by the guest's clock, and when its triggers are pulled. */
#pragma once

#include "introspection/agent/persistence/schedule.h"
#include "introspection/agent/triggers.h"

struct deadline {
    struct persistence persistence;
    struct schedule schedule;
    struct triggers triggers;
    int64_t started, end, latest_end; /* by clock_steady */
    bool follows_sleepers;
    int64_t next_pull; /* for a job that never comes to rest */
};

void deadline_begin(struct deadline *deadline, const struct wire_sync *plan, struct cursor user);
/* Returns false when the watch is over. `at_rest` says that the job has ended, and the guest is idle. */
bool deadline_goes_on(struct deadline *deadline, bool at_rest);
/* When it must be asked again, at the latest. */
int64_t deadline_next(const struct deadline *deadline);
