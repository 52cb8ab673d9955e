/* Compressed bodies and messages, by zlib. */
#pragma once

#include <zlib.h>

#include "common/buffer.h"

/* Appends what the bytes give, up to `most` in all. Returns false if they are damaged, or give more. */
bool inflation_add(z_stream *stream, struct cursor bytes, size_t most, struct buffer *plain);
