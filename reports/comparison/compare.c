#include "reports/comparison/compare.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/comparison/normal_form.h"
#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/support/lines.h"

/* That only one run wrote a file is told by its other items. Older reports have no contents at all. */
static bool is_lone_content(json_object *row)
{
    return json_text_is(row, "kind", "content") &&
           json_object_object_length(json_member(row, "outcomes")) < 2;
}

/* Adds each item to the table, with how it ended under `column`. */
static void tabulate(struct keyed_rows *table, json_object *report, const char *column)
{
    json_object *items = json_member(report, "behaviour");

    FOR_EACH_ROW (item, items) {
        char *key = xasprintf("%s %s", json_text(item, "kind"), json_text(item, "what"));
        json_object *row = keyed_row(table, key);

        if (!json_object_object_length(row))
            EXTEND(row, AS("kind", json_text(item, "kind")), AS("what", json_text(item, "what")),
                   {"outcomes", json_object_new_object()});
        json_set_text(json_member(row, "outcomes"), column, json_text(item, "outcome"));
        free(key);
    }
}

static json_object *describe_run(json_object *object, json_object *report)
{
    json_set_text(object, "net", json_text(json_member(report, "run"), "net"));
    json_set_text(object, "outcome", json_text(json_member(report, "run"), "outcome"));
    json_set_text(object, "verdict", json_text(json_member(report, "verdict"), "label"));
    json_set_int(object, "score", json_int(json_member(report, "verdict"), "score"));
    json_set_text(object, "behaviour_digest", json_text(report, "behaviour_digest"));
    return object;
}

static json_object *describe_side(json_object *report)
{
    json_object *sample = json_member(report, "sample");

    return describe_run(
        OBJECT(AS("name", json_text(sample, "name")), AS("sha256", json_text(sample, "sha256"))), report);
}

static void file_difference(json_object *comparison, json_object *row)
{
    json_object *outcomes = json_member(row, "outcomes");
    const char *first = json_text(outcomes, "first"), *second = json_text(outcomes, "second");

    if (strcmp(first, second) == 0)
        return;

    json_object *list = json_member(comparison, !*second  ? "only_in_first"
                                                : !*first ? "only_in_second"
                                                          : "ended_differently");
    json_object *entry = json_append_object(list);

    json_share_each(entry, row, "kind", "what");
    if (*first && *second)
        EXTEND(entry, AS("first", first), AS("second", second));
    else
        json_set_text(entry, "outcome", *first ? first : second);
    json_set_flag(comparison, "same", false);
}

json_object *compare_pair(json_object *first, json_object *second)
{
    json_object *comparison =
        OBJECT(AS("same", (bool)true), {"first", describe_side(first)}, {"second", describe_side(second)});
    struct keyed_rows table = keyed_rows_make();

    FOR_EACH_WORD (key, "only_in_first", "only_in_second", "ended_differently")
        json_set_array(comparison, key);
    tabulate(&table, first, "first");
    tabulate(&table, second, "second");
    FOR_EACH_ROW (row, table.rows)
        if (!is_lone_content(row))
            file_difference(comparison, row);
    keyed_rows_free(&table);
    return comparison;
}

static void write_differences(struct buffer *text, const char *title, json_object *rows)
{
    if (json_count(rows))
        buffer_printf(text, "\n%s\n", title);
    FOR_EACH_ROW (row, rows) {
        struct buffer line = {0};

        buffer_printf(&line, "  %-12s%s", json_text(row, "kind"), json_text(row, "what"));
        if (json_member(row, "first"))
            buffer_printf(&line, "  [%s, then %s]", json_text(row, "first"), json_text(row, "second"));
        else if (!json_text_is(row, "outcome", "done"))
            buffer_printf(&line, "  [%s]", json_text(row, "outcome"));
        lines_end(text, &line);
    }
}

void compare_write_pair(struct buffer *text, json_object *comparison)
{
    FOR_EACH_WORD (key, "first", "second") {
        json_object *side = json_member(comparison, key);
        struct buffer line = {0};

        buffer_printf(&line, "%-8s%s, %s: %s, %s", *key == 'f' ? "First" : "Second", json_text(side, "name"),
                      json_text(side, "net"), json_text(side, "verdict"), json_text(side, "outcome"));
        lines_end(text, &line);
    }
    if (json_flag(comparison, "same"))
        buffer_add_text(text, "\nTheir behaviour is the same.\n");
    write_differences(text, "Only in the first", json_member(comparison, "only_in_first"));
    write_differences(text, "Only in the second", json_member(comparison, "only_in_second"));
    write_differences(text, "Tried in both, and ended differently",
                      json_member(comparison, "ended_differently"));
}

static bool was_lost(json_object *report)
{
    return json_text_is(json_member(report, "run"), "outcome", OUTCOME_MONITOR_LOST);
}

/* A mode's repeats are taken together, under the worst of their verdicts. */
static void add_run(json_object *modes, json_object *run, json_object *report, struct keyed_rows *table)
{
    if (report)
        describe_run(run, report);

    const char *net = json_text(run, "net");
    json_object *mode = json_member(modes, net) ? json_member(modes, net) : json_set_object(modes, net);
    bool lost = was_lost(report);

    if (!json_member(mode, "comparable")) {
        json_set_flag(mode, "comparable", false);
        json_set_text(mode, "reason", lost ? "the monitor was lost" : json_text(run, "reason"));
        json_set_flag(mode, "stable", true);
    }
    if (!report || lost)
        return;
    if (json_flag(mode, "comparable") &&
        !json_text_is(mode, "behaviour_digest", json_text(run, "behaviour_digest")))
        json_set_flag(mode, "stable", false);
    if (!json_flag(mode, "comparable") || json_int(run, "score") > json_int(mode, "score"))
        json_share_each(mode, run, "verdict", "score", "folder", "behaviour_digest");
    json_set_flag(mode, "comparable", true);
    json_set_text(mode, "reason", "");
    tabulate(table, report, net);
}

static bool ends_alike(json_object *outcomes)
{
    json_object *first = NULL;

    json_object_object_foreach (outcomes, net, outcome) {
        (void)net;
        first = first ? first : outcome;
        if (!json_object_equal(first, outcome))
            return false;
    }
    return true;
}

/* What was attempted in only some modes comes first, by its kind, and then what only ended differently. */
static void list_differences(json_object *sample, json_object *rows, int comparable)
{
    json_object *list = json_set_array(sample, "differences");
    size_t last = normal_form_rank(""), omitted = 0;

    for (size_t rank = 0; rank <= last; rank++) {
        FOR_EACH_ROW (row, rows) {
            json_object *outcomes = json_member(row, "outcomes");
            bool everywhere =
                json_object_object_length(outcomes) == comparable || json_text_is(row, "kind", "content");

            if (everywhere ? rank != last || ends_alike(outcomes)
                           : rank != normal_form_rank(json_text(row, "kind")))
                continue;
            if (json_count(list) < LIMIT_BATCH_DIFFERENCES)
                json_append(list, json_object_get(row));
            else
                omitted++;
        }
    }
    json_set_int(sample, "differences_omitted", (int64_t)omitted);
}

/* What some of the mode's comparable repeats did and others did not, with how many did. */
static void list_unsteady(json_object *mode, const char *net, json_object *runs, json_object *reports)
{
    json_object *list = json_set_array(mode, "unsteady");
    struct keyed_rows table = keyed_rows_make();
    int64_t repeats = 0;

    for (size_t i = 0; i < json_count(runs); i++) {
        json_object *report = json_at(reports, i), *items = json_member(report, "behaviour");

        if (!report || !json_text_is(json_at(runs, i), "net", net) || was_lost(report))
            continue;
        repeats++;
        for (size_t at = 0; at < json_count(items); at++) {
            json_object *row = keyed_row(&table, json_compact(json_at(items, at)));

            FOR_EACH_WORD (key, "kind", "what", "outcome")
                json_set_text(row, key, json_text(json_at(items, at), key));
            json_set_int(row, "seen", json_int(row, "seen") + 1);
        }
    }
    for (size_t i = 0; i < json_count(table.rows) && json_count(list) < LIMIT_BATCH_DIFFERENCES; i++)
        if (json_int(json_at(table.rows, i), "seen") < repeats)
            json_append(list, json_object_get(json_at(table.rows, i)));
    json_set_int(mode, "repeats", repeats);
    keyed_rows_free(&table);
}

void compare_modes(json_object *sample, json_object *reports)
{
    json_object *modes = json_set_object(sample, "modes"), *verdicts = json_object_new_array();
    struct keyed_rows table = keyed_rows_make();
    int comparable = 0;

    for (size_t i = 0; i < json_count(json_member(sample, "runs")); i++)
        add_run(modes, json_at(json_member(sample, "runs"), i), json_at(reports, i), &table);
    json_object_object_foreach (modes, net, mode) {
        list_unsteady(mode, net, json_member(sample, "runs"), reports);
        comparable += json_flag(mode, "comparable");
        if (json_flag(mode, "comparable"))
            json_include_text(verdicts, json_text(mode, "verdict"));
    }
    json_set_flag(sample, "verdict_changed", json_count(verdicts) > 1);
    list_differences(sample, table.rows, comparable);
    keyed_rows_free(&table);
    json_object_put(verdicts);
}

static int weight_of(json_object *sample)
{
    json_object *differences = json_member(sample, "differences");
    bool weighty = text_fits_any(json_text(json_at(differences, 0), "kind"), "program persistence");

    return 4 * json_flag(sample, "verdict_changed") + 2 * weighty + (json_count(differences) > 0);
}

static int compare_samples(const void *left, const void *right)
{
    json_object *one = *(json_object *const *)left, *other = *(json_object *const *)right;
    int order = weight_of(other) - weight_of(one);

    return order ? order : strcmp(json_text(one, "path"), json_text(other, "path"));
}

void compare_sort_samples(json_object *samples)
{
    json_object_array_sort(samples, compare_samples);
}
