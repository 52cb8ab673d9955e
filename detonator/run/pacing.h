/* Answers a guest that asks whether it may skip time, by what its network may still send it. */
#pragma once

#include "capture/modes.h"
#include "common/jail/spawn.h"
#include "introspection/frames.h"

/* Starts zeroed, but for the first three. */
struct pacing {
    enum net_mode mode;
    struct role *const *internet;
    struct buffer *outbox;

    struct wire_status question; /* the latest status that asked */
    bool awaits_internet;
    int64_t answer_due;  /* by clock_steady; 0 unless an answer is held back */
    int64_t last_change; /* when the count of frames last moved */
    int64_t withheld; /* how far an attended guest could skip, while it waits for real time to pass; or 0 */
    int64_t asked;    /* when that began, by clock_steady */
};

/* Give it every status. */
void pacing_take_status(struct pacing *pacing, const struct wire_status *status);
/* The simulated internet's answer: the guest time up to which it will be silent. */
void pacing_take_silence(struct pacing *pacing, int64_t until);
/* Call it once `answer_due` has passed. */
void pacing_answer_late(struct pacing *pacing);
/* Lets a guest whose answer is `withheld` skip as far as real time has gone meanwhile. */
void pacing_catch_up(struct pacing *pacing);
