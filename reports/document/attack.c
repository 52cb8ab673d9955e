#include "reports/document/attack.h"

#include <string.h>

#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/tables/tables.h"

static char *current_id(const char *technique)
{
    char *successor = table_look_up(&former_techniques_txt, technique);

    if (*successor)
        return successor;
    free(successor);
    return xstrdup(technique);
}

void attack_list_ids(const char *technique, struct strings *ids)
{
    struct cursor rest = {former_techniques_txt.data, former_techniques_txt.size}, former, successor;
    char *current = current_id(technique);

    strings_add(ids, "%s", current);
    while (table_next(&rest, &former, &successor))
        if (successor.left == strlen(current) && cursor_starts_with(successor, current))
            strings_add(ids, "%.*s", (int)former.left, former.data);
    free(current);
}

struct technique attack_find(const char *id)
{
    char *current = current_id(id), *entry = table_look_up(&techniques_txt, current), *name = entry;
    struct technique technique;

    strsep(&name, " ");
    strsep(&name, " ");
    snprintf(technique.id, sizeof technique.id, "%s", current);
    snprintf(technique.name, sizeof technique.name, "%s", name ?: "");
    free(entry);
    free(current);
    return technique;
}

/* Those of the rule's tactics that the technique belongs to. One that is not known stands under them all. */
static void add_tactics(json_object *tactics, const char *known, json_object *tagged)
{
    struct strings homes = {0};
    bool is_placed = false;

    strings_split(&homes, known, ",");
    for (size_t i = 0; i < homes.count; i++) {
        if (json_has_text(tagged, homes.items[i])) {
            json_include_text(tactics, homes.items[i]);
            is_placed = true;
        }
    }
    FOR_EACH_ROW (tactic, homes.count ? NULL : tagged)
        json_include_text(tactics, json_as_text(tactic));
    if (!is_placed && !json_count(tactics))
        json_append_text(tactics, homes.count ? homes.items[0] : "other");
    strings_free(&homes);
}

static void add_technique(struct keyed_rows *table, const char *technique, json_object *signature,
                          size_t index)
{
    char *id = current_id(technique), *entry = table_look_up(&techniques_txt, id), *name = entry;
    const char *tactics = strsep(&name, " ");
    json_object *row = keyed_row(table, id);
    char *ref = xasprintf("/signatures/%zu", index);

    strsep(&name, " ");
    if (!json_member(row, "technique"))
        EXTEND(row, AS("technique", id), AS("name", name), {"tactics", json_object_new_array()},
               AS("level", json_text(signature, "level")), AS("points", (int64_t)stored_score(signature)),
               {"findings", json_object_new_array()});
    add_tactics(json_member(row, "tactics"), tactics, json_member(signature, "tactics"));
    json_include_text(json_member(row, "findings"), ref);
    free(ref);
    free(entry);
    free(id);
}

json_object *attack_summarise(json_object *signatures)
{
    struct keyed_rows table = keyed_rows_make();

    for (size_t i = 0; i < json_count(signatures); i++) {
        json_object *signature = json_at(signatures, i);

        FOR_EACH_ROW (technique, json_flag(signature, "incidental") ? NULL : json_member(signature, "attack"))
            add_technique(&table, json_as_text(technique), signature, i);
    }

    json_object *rows = json_object_get(table.rows);

    keyed_rows_free(&table);
    return rows;
}
