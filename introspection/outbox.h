/* What the agent has yet to send. Events are numbered here, and a run of equal ones is folded into one. */
#pragma once

#include "introspection/frames.h"

struct outbox {
    int channel;
    struct buffer frames;
    uint64_t sequence;
    size_t last_event; /* where the last frame's payload starts, if it is an event; else 0 */
    void (*stall)(void *context, bool stalled); /* told when a flush starts and stops sleeping */
    void *context;
};

/* `parts` has the sum of the event's lengths. */
void outbox_add_event(struct outbox *outbox, struct wire_event event, const void *parts);
/* For the agent's own events, which have one part. This stamps them. */
void outbox_report(struct outbox *outbox, struct wire_event event, const void *part, size_t length);
/* For an event whose parts are one text, with a NUL between each two. */
void outbox_add_split(struct outbox *outbox, struct wire_event event, struct cursor text);
/* At most WIRE_MAX_PAYLOAD bytes. */
void outbox_add_content(struct outbox *outbox, const void *bytes, size_t length);
void outbox_add(struct outbox *outbox, enum wire_type type, const void *payload, size_t length);
void outbox_flush(struct outbox *outbox);
