/* Makes a script run as its author meant, however an editor saved it. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

/* Starts zeroed. */
struct adaptation {
    struct buffer content;   /* what to run in the file's place; empty if nothing was changed */
    const char *interpreter; /* NULL if the kernel is to run the file */
    struct strings notes;    /* a sentence for each change */
};

/* `mime_type` is libmagic's. A file that is no script is left alone. */
void script_adapt(struct cursor file, const char *mime_type, struct adaptation *adaptation);
void adaptation_free(struct adaptation *adaptation);
