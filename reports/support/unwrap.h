/* Undoes the common encodings and compressions wherever they start in some bytes, and those inside them. */
#pragma once

#include "common/buffer.h"

/* `encoding` names what was undone, outermost first, as in "base64, gzip". */
typedef void unwrap_visitor(void *context, struct cursor bytes, const char *encoding);

/* Visits the bytes themselves, and then each decoding. Returns false if `budget` bytes were not enough. */
bool unwrap(struct cursor bytes, size_t *budget, unwrap_visitor *visit, void *context);
