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
void table_free(struct table *table);

static inline bool table_row_is_new(json_object *row)
{
    return row && json_object_object_length(row) == 0;
}
