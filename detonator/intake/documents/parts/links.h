/* A document's URLs. `how` is one of the words in docs/documents.md. */
#pragma once

#include "detonator/intake/documents/parts/document.h"

/* Takes any target, and keeps one that leads out of the document. `shown` is the link's text, or NULL. */
void links_add(struct document *document, const char *how, const char *target, const char *shown);
/* Adds each URL in the text that is not known yet. */
void links_find(struct document *document, const char *how, struct cursor text);
/* The same for those in UTF-16 among other bytes. */
void links_find_wide(struct document *document, const char *how, struct cursor bytes);
/* What a mail gateway's URL stands for, as a new string; or NULL if it is none. */
char *links_unwrap(const char *url);
