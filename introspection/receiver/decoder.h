/* Checks what the agent sends, which may be anything, and turns its events into lines of JSON. */
#pragma once

#include "introspection/frames.h"
#include "introspection/receiver/role.h"

/* Starts zeroed. */
struct decoder {
    bool is_resumed; /* it joins a job that is under way, so there is no greeting and no first event */
    uint64_t shift;  /* is added to each event's time: that of the boots before this one */
    size_t carried_bytes;
    struct buffer lines; /* the caller takes them away */
    struct wire_status status;
    struct buffer content;
    const char *content_folder; /* set by the frame that completes `content` */
    struct obtained obtained;   /* its hash is empty unless the last frame was about one */
    bool greeted;
    uint64_t sequence, bytes_kept, events_dropped, contents, content_bytes, deeds;
};

/* After a WIRE_STATUS, `status` is new. The error completes "the agent ...". */
bool decoder_take(struct decoder *decoder, struct frame frame, struct error *error);
