#include "introspection/frames.h"

#include <assert.h>

void frame_add(struct buffer *stream, enum wire_type type, const void *head, size_t head_length,
               const void *tail, size_t tail_length)
{
    struct wire_header header = {WIRE_MAGIC, type, (uint32_t)(head_length + tail_length)};

    assert(head_length + tail_length <= WIRE_MAX_PAYLOAD);
    buffer_add(stream, &header, sizeof header);
    buffer_add(stream, head, head_length);
    buffer_add(stream, tail, tail_length);
}

enum frame_result frame_take(struct cursor *stream, struct frame *frame)
{
    struct cursor rest = *stream;
    struct wire_header header;

    if (!cursor_copy(&rest, &header, sizeof header))
        return FRAME_INCOMPLETE;
    if (header.magic != WIRE_MAGIC || header.length > WIRE_MAX_PAYLOAD)
        return FRAME_MALFORMED;
    *frame = (struct frame){header.type, {cursor_take(&rest, header.length), header.length}};
    if (!frame->payload.data)
        return FRAME_INCOMPLETE;
    *stream = rest;
    return FRAME_WHOLE;
}
