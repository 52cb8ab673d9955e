/* Drawing with MuPDF, and reading QR codes with ZBar. Nothing is ever fetched. */
#pragma once

#include <mupdf/fitz.h>

#include "detonator/intake/documents/parts/document.h"

/* A picture that a mail's body refers to. */
struct inline_picture {
    char *url;
    struct buffer content;
};

/* The document's own context, which pictures_finish drops. */
fz_context *pictures_context(struct document *document);
void pictures_finish(struct document *document);

/* Whether the bytes start like a picture that can be decoded. */
bool picture_is_known(struct cursor bytes);
/* Looks for QR codes. Returns false if it cannot be decoded. */
bool picture_read(struct document *document, struct cursor bytes, bool is_shown);
/* The same for each PNG and JPEG that lies among other bytes. */
void pictures_find(struct document *document, struct cursor bytes);

/* Looks for QR codes if the drawing may hold one. It may throw. */
void picture_read_drawing(struct document *document, fz_display_list *drawing, fz_rect area, bool is_shown);
/* These two do their best, since a browser is the judge of such files. */
void picture_draw_html(struct document *document, struct cursor html, const struct inline_picture *pictures,
                       size_t count);
void picture_draw_svg(struct document *document, struct cursor svg);
