/* A layer for the ATT&CK Navigator, in version 4.5 of its format. A technique's score is its worst finding's.
 */
#include <string.h>

#include "reports/document/attack.h"
#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/exports/exports.h"

static int compare_scores(const void *left, const void *right)
{
    return stored_score(*(json_object *const *)right) - stored_score(*(json_object *const *)left);
}

static char *list_titles(json_object *row, json_object *signatures)
{
    struct buffer text = {0};

    FOR_EACH_ROW (ref, json_member(row, "findings"))
        buffer_printf(
            &text, "%s%s", text.length ? "; " : "",
            json_text(json_at(signatures, strtoul(basename(json_as_text(ref)), NULL, 10)), "title"));
    return buffer_release(&text);
}

/* The Navigator folds a sub-technique away unless its parent asks to show it. */
static void add_technique(struct keyed_rows *table, json_object *row, json_object *signatures)
{
    const char *id = json_text(row, "technique");
    char *parent = xasprintf("%.*s", (int)strcspn(id, "."), id);

    EXTEND(keyed_row(table, id), AS("techniqueID", id), AS("score", json_int(row, "points")),
           {"comment", column_new_text(list_titles(row, signatures))});
    if (!text_is(parent, id))
        EXTEND(keyed_row(table, parent), AS("techniqueID", parent), AS("showSubtechniques", (bool)true));
    free(parent);
}

void export_navigator(struct buffer *text, json_object *report)
{
    json_object *signatures = tree_rows(report, "/signatures", "id"), *colours = json_object_new_array();
    struct keyed_rows table = keyed_rows_make();

    if (json_count(signatures))
        json_object_array_sort(signatures, compare_scores);

    json_object *rows = attack_summarise(signatures);

    FOR_EACH_ROW (row, rows)
        add_technique(&table, row, signatures);
    FOR_EACH_WORD (colour, "#d6e4f0", "#ffd966", "#e06666")
        json_append_text(colours, colour);
    export_json(text,
                OBJECT(FORMAT("name", "Detonator: %s", json_text(json_member(report, "sample"), "name")),
                       {"versions", OBJECT(AS("attack", "19"), AS("navigator", "5.1.0"), AS("layer", "4.5"))},
                       AS("domain", "enterprise-attack"),
                       {"description", column_new_text(export_summary(report))},
                       {"techniques", json_object_get(table.rows)},
                       {"gradient", OBJECT({"colors", colours}, AS("minValue", (int64_t)0),
                                           AS("maxValue", (int64_t)SCORE_MOST))}));
    keyed_rows_free(&table);
    json_object_put(rows);
    json_object_put(signatures);
}
