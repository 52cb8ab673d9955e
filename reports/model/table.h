/* A bounded list of JSON objects, each found again by a key of text. */
#pragma once

#include "common/stored/json.h"

struct table {
    json_object *rows;     /* an array, in the order of adding */
    json_object *by_key;   /* also has the keys that found no room, so that each is counted once */
    size_t limit, omitted; /* in rows */
};

struct table table_make(size_t limit);
json_object *table_find(const struct table *table, const char *key);
/* Finds the row, or adds an empty one. Returns NULL when there is no room for it. */
json_object *table_row(struct table *table, const char *key);
/* The same, for a caller with its own rule for which rows there is room for. */
json_object *table_row_if(struct table *table, const char *key, bool room);
/* Whether only the last fifth is left, which callers keep for rows of a kind that the table lacks. */
bool table_is_crowded(const struct table *table);
void table_free(struct table *table);

/* Counts one more under the key, and returns how many there were before. */
int64_t table_tally(json_object *tallies, const char *key);

/* Adds a sentence to `truncated` unless the count is 0. */
void table_note_omitted(json_object *truncated, uint64_t count, const char *what);

static inline bool table_row_is_new(json_object *row)
{
    return row && json_object_object_length(row) == 0;
}
