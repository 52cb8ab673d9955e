/* Reads a document in a process of its own, so that one which crashes or stalls a library is only unread. */
#pragma once

#include "detonator/intake/documents/formats.h"

/*
 * Takes the first part of a struct document but for `tell`, and calls its `embed` in this process. Returns
 * the facts: all that were found before any such end.
 */
json_object *document_read_isolated(const struct document *document, const struct document_source *source);
