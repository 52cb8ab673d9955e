/* Finds addresses, URLs, wallets and keys among any bytes. */
#pragma once

#include "common/buffer.h"

/* `type` is an indicator's, or "host" for a name or an address, or "endpoint" for one that came with a port.
 */
typedef void value_taker(void *context, const char *type, const char *value);

enum value_search {
    VALUES_IN_ASCII,
    VALUES_IN_UTF16_TOO,
    VALUES_OUTSIDE_PROSE /* not in a word that follows white space, unless it is quoted */
};

void values_find(struct cursor bytes, enum value_search how, value_taker *take, void *context);
