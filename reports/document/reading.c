#include "reports/document/reading.h"

json_object *tree_rows(json_object *report, const char *pointer, const char *key)
{
    json_object *members = json_member(json_member(report, "sample"), "members");
    json_object *all = json_object_new_array(), *seen = json_object_new_object();

    for (size_t i = 0; i <= json_count(members); i++) {
        json_object *part = i ? json_member(json_at(members, i - 1), "findings") : report, *rows = NULL;

        if (part)
            json_pointer_get(part, pointer, &rows);
        FOR_EACH_ROW (row, rows) {
            if (!key || !json_flag(seen, json_text(row, key)))
                json_append(all, json_object_get(row));
            if (key)
                json_set_flag(seen, json_text(row, key), true);
        }
    }
    json_object_put(seen);
    return all;
}

char *stored_command_line(json_object *process)
{
    json_object *argv = json_member(process, "argv");
    struct buffer line = {0};

    if (json_member(process, "command_line"))
        return xstrdup(json_text(process, "command_line"));
    for (size_t i = 0; i < json_count(argv); i++)
        buffer_printf(&line, "%s%s", i ? " " : "", json_as_text(json_at(argv, i)));
    return buffer_release(&line);
}

int stored_score(json_object *match)
{
    if (json_member(match, "points"))
        return (int)CLAMP(json_int(match, "points"), 0, SCORE_MOST);
    return json_flag(match, "incidental") ? 0 : level_score(level_read(json_text(match, "level")));
}

struct keyed_rows keyed_rows_make(void)
{
    return (struct keyed_rows){json_object_new_array(), json_object_new_object()};
}

json_object *keyed_row(struct keyed_rows *table, const char *key)
{
    return json_member(table->by_key, key)
               ?: json_set(table->by_key, key, json_object_get(json_append_object(table->rows)));
}

void keyed_rows_free(struct keyed_rows *table)
{
    json_object_put(table->by_key);
    json_object_put(table->rows);
}
