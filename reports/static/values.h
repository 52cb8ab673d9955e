/* Finds addresses, URLs, wallets and keys among any bytes. */
#pragma once

#include "common/buffer.h"

/* `type` is an indicator's, or "host" for a name or an address, or "endpoint" for one that came with a port.
 */
typedef void value_taker(void *context, const char *type, const char *value);

/* Also finds those in UTF-16, if `wide`. */
void values_find(struct cursor bytes, bool wide, value_taker *take, void *context);
