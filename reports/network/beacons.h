/* Places that the guest speaks to at regular intervals, whether by new connections or within one. */
#pragma once

#include "reports/network/talk.h"

/* Starts zeroed. */
struct beacons {
    struct utterance *utterances;
    size_t count;
};

/* The flow and its contact must outlast `beacons`. */
void beacons_take(struct beacons *beacons, const struct talk *talk);
/* The report's `beacons`. Frees the rest. */
json_object *beacons_finish(struct beacons *beacons, const struct processes *processes);
