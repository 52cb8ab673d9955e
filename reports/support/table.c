#include "reports/support/table.h"

void *table_row(struct arena *arena, struct table *table, const char *key, size_t size, size_t limit)
{
    void *row = NULL;

    if (table->by_key && g_hash_table_lookup_extended(table->by_key, key, NULL, &row))
        return row;
    if (list_count(table->rows) < limit)
        row = list_add(arena, &table->rows, arena_own(arena, xcalloc(1, size)));
    else
        table->omitted++;
    return map_set(arena, &table->by_key, key, row);
}
