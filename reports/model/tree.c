#include "reports/model/tree.h"

json_object *tree_rows(json_object *report, const char *pointer, const char *key)
{
    json_object *members = json_member(json_member(report, "sample"), "members");
    json_object *all = json_object_new_array(), *seen = json_object_new_object();

    for (size_t i = 0; i <= json_count(members); i++) {
        json_object *part = i ? json_member(json_at(members, i - 1), "findings") : report, *rows = NULL;

        if (part)
            json_pointer_get(part, pointer, &rows);
        for (size_t j = 0; j < json_count(rows); j++) {
            json_object *row = json_at(rows, j);

            if (!key || !json_flag(seen, json_text(row, key)))
                json_append(all, json_object_get(row));
            if (key)
                json_set_flag(seen, json_text(row, key), true);
        }
    }
    json_object_put(seen);
    return all;
}
