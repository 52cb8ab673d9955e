#include "detonator/run/delivery.h"

#include "common/limits.h"
#include "common/memory.h"
#include "introspection/frames.h"

#define BLOCK_BYTES (56 * KIB) /* whole pages, which the guest writes fastest */

void delivery_add_content(struct delivery *delivery, struct extent content)
{
    delivery->insertions = array_grow(delivery->insertions, delivery->count, sizeof *delivery->insertions);
    delivery->insertions[delivery->count++] = (struct insertion){delivery->frames.length, content};
}

static void give_frames(struct delivery *delivery, size_t end, struct buffer *frames)
{
    buffer_add(frames, buffer_text(&delivery->frames) + delivery->frames_given, end - delivery->frames_given);
    delivery->frames_given = end;
}

bool delivery_give(struct delivery *delivery, struct buffer *frames, struct error *error)
{
    char block[BLOCK_BYTES];

    while (delivery->next < delivery->count && frames->length < MIB) {
        const struct insertion *next = &delivery->insertions[delivery->next];
        ptrdiff_t count = extent_read(next->content, delivery->content_given, block, sizeof block);

        if (count < 0)
            return error_system(error, "cannot read a file for the guest");
        give_frames(delivery, next->place, frames);
        delivery->content_given = count ? delivery->content_given + (size_t)count : 0;
        if (!count)
            delivery->next++;
        else if (is_all_zeros(block, (size_t)count))
            frame_add(frames, WIRE_ZEROS, &(uint32_t){(uint32_t)count}, sizeof(uint32_t), NULL, 0);
        else
            frame_add(frames, WIRE_DATA, block, (size_t)count, NULL, 0);
    }
    if (delivery->next == delivery->count)
        give_frames(delivery, delivery->frames.length, frames);
    return true;
}

void delivery_free(struct delivery *delivery)
{
    buffer_free(&delivery->frames);
    free(delivery->insertions);
}
