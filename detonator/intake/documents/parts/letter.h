/* A mail's headers and body, whichever format they came in. */
#pragma once

#include "detonator/intake/documents/parts/pictures.h"

/* Starts zeroed. Both texts are in UTF-8. */
struct letter {
    struct buffer text, html;
    struct inline_picture *pictures;
    size_t picture_count;
};

/* Reads the headers of a MIME message, and gathers its body unless `letter` is NULL. */
void letter_read_message(struct document *document, struct cursor message, struct letter *letter);
void letter_add_picture(struct letter *letter, const char *content_id, struct cursor content);
/* Reads and draws the body, and frees it. */
void letter_finish(struct document *document, struct letter *letter);
