/* Making frames, and finding them in a stream. The agent and the host share this. */
#pragma once

#include "common/buffer.h"
#include "introspection/wire.h"

/* The payload is `head` and then `tail`, which together must fit in WIRE_MAX_PAYLOAD. */
void frame_add(struct buffer *stream, enum wire_type type, const void *head, size_t head_length,
               const void *tail, size_t tail_length);

struct frame {
    uint16_t type;
    struct cursor payload;
};

enum frame_result {
    FRAME_WHOLE,
    FRAME_INCOMPLETE,
    FRAME_MALFORMED
};

/* Moves the cursor only past a whole frame. */
enum frame_result frame_take(struct cursor *stream, struct frame *frame);
