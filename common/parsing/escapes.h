/*
 * Makes a guest's output safe for a terminal. Colours and the cursor's movements pass (ECMA-48). Whatever
 * makes a terminal answer, or reaches its title, clipboard or settings, does not.
 */
#pragma once

#include "common/buffer.h"

/* Starts zeroed. It holds a sequence that a piece of the stream has left unfinished. */
struct escapes {
    char held[40];
    size_t length;
    bool is_in_string;
};

void escapes_filter(struct escapes *escapes, struct cursor bytes, struct buffer *safe);
