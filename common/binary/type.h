/* libmagic's description of bytes in memory. */
#pragma once

#include <magic.h>

#include "common/buffer.h"

/* Reads libmagic's database, so it precedes the jail. Returns NULL with the reason. */
magic_t type_load(struct error *error);

/* `flags` are libmagic's. Returns a new string. */
char *type_describe(magic_t magic, int flags, struct cursor file);
