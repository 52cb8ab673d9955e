/* A Redis client's commands, as arrays or as plain lines. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

#define REDIS_PORT 6379

/* Takes the next command, if it is whole, and adds its words as text_escape spells them. There may be none.
 */
bool redis_take(struct cursor *stream, struct strings *words);
