/* A bounded list of structs, each found again by a key of text. */
#pragma once

#include "reports/support/arena.h"

/* Starts zeroed. */
struct table {
    GPtrArray *rows;    /* in the order of adding */
    GHashTable *by_key; /* also has the keys that found no room, so that each is counted once */
    size_t omitted;
};

/* The limit for ordinary rows. The last fifth of a list is kept for rows that a flood must not push out. */
#define ORDINARY_SHARE(limit) ((size_t)(limit) / 5 * 4)

/* Finds the row, or adds a zeroed one of `size` bytes. Returns NULL if there are `limit` rows already. */
void *table_row(struct arena *arena, struct table *table, const char *key, size_t size, size_t limit);
