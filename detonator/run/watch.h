/* Watches a guest that has been given its job, reboots it when it asks, and alone decides when the run is
 * over. */
#pragma once

#include "detonator/run/guest.h"

struct watch {
    struct guest *guest;
    const struct run_request *request;
    const struct progress *progress;
    json_object *record; /* run.json, which has what a guest did before its checkpoint too */

    int64_t started;   /* by clock_steady; 0 until the agent starts the sample */
    int64_t give_up;   /* when an agent that has been told to start or to stop must have done so */
    const char *limit; /* the option whose limit was reached */
    const char *ender; /* what has ended a live guest, or NULL */
    bool silent, is_lost, is_stopping, was_settled;
    uint64_t paired_time, paired_skips;
    bool may_pair_again;
};

struct watch watch_set_up(struct guest *guest, const struct run_request *request,
                          const struct progress *progress, json_object *record);
/* The job is over, the guest is down, or the agent is lost. */
bool watch_is_over(const struct watch *watch);
/* Waits for the next thing to happen, and no later than `deadline`. */
bool watch_step(struct watch *watch, int64_t deadline, struct error *error);
/* Has a live guest send what is left. `ender` is as in "the analyst". */
void watch_stop(struct watch *watch, const char *ender);
/* A new run.json, for a guest that goes on. */
json_object *watch_describe(const struct watch *watch);
/* Stops the guest, and adds to the record how the run went. `followed` is false after a failure, in `error`.
 */
bool watch_end(struct watch *watch, bool followed, struct error *error);
