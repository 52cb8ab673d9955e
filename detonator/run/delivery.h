/* Frames for the agent, with files between them that are read only as the agent takes them. */
#pragma once

#include "common/spool.h"

/* Starts zeroed. */
struct delivery {
    struct buffer frames; /* add to it */
    struct insertion {
        size_t place; /* in the frames */
        struct extent content;
    } * insertions;
    size_t count, next;
    size_t frames_given, content_given;
};

/* The content follows the frames so far. */
void delivery_add_content(struct delivery *delivery, struct extent content);
/* Appends the next whole frames, up to about a MiB of them; none at the end. */
bool delivery_give(struct delivery *delivery, struct buffer *frames, struct error *error);
void delivery_free(struct delivery *delivery);
