/* libmagic's description of bytes in memory. */
#pragma once

#include <magic.h>

#include "common/buffer.h"

/* `flags` are libmagic's. Returns a new string. */
char *type_describe(magic_t magic, int flags, struct cursor file);
