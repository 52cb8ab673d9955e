#include "reports/model/table.h"

struct table table_make(size_t limit)
{
    return (struct table){json_object_new_array(), json_object_new_object(), limit, 0};
}

json_object *table_find(const struct table *table, const char *key)
{
    return json_member(table->by_key, key);
}

bool table_is_crowded(const struct table *table)
{
    return json_count(table->rows) >= table->limit / 5 * 4;
}

json_object *table_row(struct table *table, const char *key)
{
    return table_row_if(table, key, true);
}

json_object *table_row_if(struct table *table, const char *key, bool room)
{
    json_object *row = NULL;

    if (json_object_object_get_ex(table->by_key, key, &row))
        return row;
    if (room && json_count(table->rows) < table->limit)
        row = json_append(table->rows, json_object_new_object());
    else
        table->omitted++;
    return json_set(table->by_key, key, json_object_get(row));
}

void table_free(struct table *table)
{
    json_object_put(table->by_key);
    json_object_put(table->rows);
}

int64_t table_tally(json_object *tallies, const char *key)
{
    int64_t count = json_int(tallies, key);

    json_set_int(tallies, key, count + 1);
    return count;
}

void table_note_omitted(json_object *truncated, uint64_t count, const char *what)
{
    char *sentence = xasprintf("%s: %lu", what, count);

    if (count)
        json_append_text(truncated, sentence);
    free(sentence);
}
