#include "introspection/outbox.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"

#define FLUSH_BYTES (128 * KIB)
#define COMPARED_FROM offsetof(struct wire_event, instance)

static bool fold_into_last(struct outbox *outbox, const struct wire_event *event, const void *parts,
                           size_t length)
{
    struct wire_event last;

    if (!outbox->last_event || event->kind >= KIND_OUTPUT)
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

void outbox_report(struct outbox *outbox, struct wire_event event, const void *part, size_t length)
{
    event.time = (uint64_t)clock_steady();
    event.repeat = 1;
    event.lengths[0] = (uint16_t)length;
    outbox_add_event(outbox, event, part);
}

void outbox_add_content(struct outbox *outbox, const void *bytes, size_t length)
{
    if (outbox->frames.length >= FLUSH_BYTES)
        outbox_flush(outbox);
    outbox_add(outbox, WIRE_CONTENT, bytes, length);
}

/*
 * While the host is behind, this spins, which keeps the sample from running on unwatched. After a second it
 * sleeps instead, since the port may need a kernel thread. If the channel fails, the host notices the
 * silence.
 */
void outbox_flush(struct outbox *outbox)
{
    int64_t progressed = clock_steady();

    for (size_t done = 0; done < outbox->frames.length;) {
        ssize_t count = write(outbox->channel, outbox->frames.data + done, outbox->frames.length - done);

        if (count > 0) {
            done += (size_t)count;
            progressed = clock_steady();
        } else if (errno != EAGAIN && errno != ENOMEM && errno != EINTR) {
            break;
        } else if (errno == ENOMEM || clock_steady() - progressed > SECOND) {
            outbox->stall(outbox->context, true);
            usleep(1000);
            outbox->stall(outbox->context, false);
        }
    }
    buffer_clear(&outbox->frames);
    outbox->last_event = 0;
}

void outbox_add_split(struct outbox *outbox, struct wire_event event, struct cursor text)
{
    struct buffer parts = {0};

    for (size_t i = 0; i < WIRE_PARTS; i++) {
        event.lengths[i] = (uint16_t)strnlen((const char *)text.data, text.left);
        buffer_add(&parts, text.data, event.lengths[i]);
        text = cursor_from(text, event.lengths[i] + 1U);
    }
    outbox_add_event(outbox, event, buffer_text(&parts));
    buffer_free(&parts);
}
