/* The reader of each kind of document. */
#pragma once

#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/recognition.h"

/* A package is read by its parts, and any other document by its file. */
struct document_source {
    enum document_format format;
    struct cursor file;
    const struct package_part *parts;
    size_t part_count;
};

/* Call it once, before the jail closes. */
void documents_prepare(void);
/* Reads it in this process, and then finishes it. */
void document_read(struct document *document, const struct document_source *source);
/* Frees what it has gathered. */
void document_finish(struct document *document);

void document_read_pdf(struct document *document, struct cursor file);
/* These two are in UTF-8 with no byte order mark. */
void document_read_calendar(struct document *document, struct cursor text);
void document_read_shortcut(struct document *document, struct cursor text);
