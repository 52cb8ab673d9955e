/* Has the desktop's driver (introspection/desktop) open a page or a document, and reports what it says. */
#pragma once

#include "common/memory.h"
#include "introspection/outbox.h"

struct desktop {
    struct outbox *outbox;
    int driver; /* readable when it has said something; -1 unless it is at work */
    struct buffer content;
    size_t pictures, files, bytes;
};

/* Puts the driver into the root. */
void desktop_furnish(void);
/* The words are the program, what it is to open, and choices. Returns an errno, or 0. */
int desktop_open(struct desktop *desktop, const struct strings *words);
/* Takes all that is waiting. */
void desktop_listen(struct desktop *desktop);
