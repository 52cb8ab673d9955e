/* Sends the host pictures of the display once the job has shown a window. */
#pragma once

#include "introspection/outbox.h"

/* Starts zeroed, but for `outbox`. */
struct screens {
    struct outbox *outbox;
    uint32_t instance; /* that last showed a window, or 0 */
    int64_t due, wait; /* by clock_steady: the next look, or 0; and the time from that to the one after it */
    unsigned count;
    unsigned long blank, last; /* checksums of the display */
};

/* Give it every event. */
void screens_notice(struct screens *screens, const struct wire_event *event);
/* Takes a picture if one is due. The end of the job has a place kept for it. */
/* Returns whether it was time to. */
bool screens_look(struct screens *screens, bool is_end);
