#include "introspection/agent/outbox.h"

#include <string.h>

#include "common/io.h"
#include "common/limits.h"

#define FLUSH_BYTES (128 * KIB)
#define COMPARED_FROM offsetof(struct wire_event, image)

static bool fold_into_last(struct outbox *outbox, const struct wire_event *event, const void *parts,
                           size_t length)
{
    struct wire_event last;

    if (!outbox->last_event || event->kind == KIND_OUTPUT)
        return false;

    uint8_t *place = outbox->frames.data + outbox->last_event;

    memcpy(&last, place, sizeof last);
    if (memcmp(place + COMPARED_FROM, (const uint8_t *)event + COMPARED_FROM, sizeof last - COMPARED_FROM) !=
            0 ||
        memcmp(place + sizeof last, parts, length) != 0 || last.repeat == UINT32_MAX)
        return false;
    last.repeat++;
    memcpy(place, &last, sizeof last);
    return true;
}

void outbox_add_event(struct outbox *outbox, struct wire_event event, const void *parts)
{
    size_t length = 0;

    for (size_t i = 0; i < WIRE_PARTS; i++)
        length += event.lengths[i];
    if (fold_into_last(outbox, &event, parts, length))
        return;
    if (outbox->frames.length >= FLUSH_BYTES)
        outbox_flush(outbox);
    event.sequence = ++outbox->sequence;
    outbox->last_event = outbox->frames.length + sizeof(struct wire_header);
    frame_add(&outbox->frames, WIRE_EVENT, &event, sizeof event, parts, length);
}

void outbox_add(struct outbox *outbox, enum wire_type type, const void *payload, size_t length)
{
    frame_add(&outbox->frames, type, payload, length, NULL, 0);
    outbox->last_event = 0;
}

/* If the channel fails there is nobody to tell. The host notices the silence. */
void outbox_flush(struct outbox *outbox)
{
    write_all(outbox->channel, outbox->frames.data, outbox->frames.length);
    buffer_clear(&outbox->frames);
    outbox->last_event = 0;
}
