/* A document while it is being read. docs/formats.md describes the facts, under documents.jsonl. */
#pragma once

#include "common/stored/json.h"

/* Starts zeroed but for the first part. */
struct document {
    const char *name;
    char *const *passwords; /* ends with NULL */
    bool wants_pictures;
    /* Each fact is passed on as it is found, so that a library's crash loses none. */
    void (*tell)(void *context, const char *key, json_object *value);
    void (*embed)(void *context, const char *name, struct cursor content);
    void *context;

    struct buffer text;
    json_object *told; /* by a digest of each fact and file, and by each URL */
    size_t links, parts, files, code_bytes, pictures, depth;
    struct fz_context *painter;
};

/* Takes over the value. A repeated one is left out. */
void document_tell(struct document *document, const char *key, json_object *value);
void document_tell_text(struct document *document, const char *key, const char *text);
/* A clause about what could not be read, as in "it is encrypted". */
void document_note_unread(struct document *document, const char *format, ...) PRINTF_LIKE(2);
/* Something that acts by itself, such as a macro. `kind` is one of those in docs/documents.md. */
void document_add_active(struct document *document, const char *kind, const char *name, struct cursor text);
/* `name` may be NULL, and loses its folders. */
void document_embed(struct document *document, const char *name, struct cursor content);
/* Adds to the words that it shows. */
void document_add_text(struct document *document, struct cursor text);
void document_add_wide_text(struct document *document, struct cursor units);

/* Adds the readable stretches of some bytes to `text`, a line for each, from ASCII and from UTF-16. */
void bytes_list_strings(struct buffer *text, struct cursor bytes);
/* The suffix for a file that starts like a program, an archive or a document; or NULL. */
const char *bytes_suffix(struct cursor bytes);
void bytes_add_base64(struct buffer *bytes, struct cursor text);
/* The bytes from the first place that has these on, or nothing. */
struct cursor bytes_find(struct cursor bytes, const void *sought, size_t length);
