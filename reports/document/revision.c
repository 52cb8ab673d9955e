#include "reports/document/revision.h"

#include <time.h>

#include "common/clock.h"
#include "reports/document/reading.h"

static bool has_same_rows(json_object *one, json_object *other, const char *pointer)
{
    json_object *rows = tree_rows(one, pointer, NULL), *others = tree_rows(other, pointer, NULL);
    bool same = json_count(rows) == json_count(others);

    for (size_t i = 0; same && i < json_count(rows); i++)
        FOR_EACH_WORD (key, "id", "rule", "level", "value", "actionable")
            same &=
                json_object_equal(json_member(json_at(rows, i), key), json_member(json_at(others, i), key));
    json_object_put(others);
    json_object_put(rows);
    return same;
}

/* An archive's report is made in two steps under one set of rules, and the second is no revision. */
static bool is_revised(json_object *report, json_object *old)
{
    json_object *verdict = json_member(report, "verdict");
    bool has_new_rules =
        !json_text_is(json_member(old, "run"), "rules", json_text(json_member(report, "run"), "rules"));

    if (!has_new_rules && json_count(json_member(json_member(report, "sample"), "members")) &&
        json_member(json_member(old, "run"), "cut_short"))
        return false;
    return !json_text_is(json_member(old, "verdict"), "label", json_text(verdict, "label")) ||
           !has_same_rows(report, old, "/signatures") || !has_same_rows(report, old, "/yara") ||
           !has_same_rows(report, old, "/iocs");
}

/* A revision must be later than what it revises, even within a second or on another clock. */
static int64_t date_after(json_object *run, int64_t now)
{
    struct tm date = {0};

    strptime(json_text(run, json_member(run, "revised") ? "revised" : "date"), "%Y-%m-%dT%H:%M:%S", &date);

    int64_t least = timegm(&date) + 1;

    return least > now / SECOND && least < INT64_MAX / SECOND ? least * SECOND : now;
}

void revision_note(json_object *report, struct cursor earlier, int64_t now)
{
    json_object *old = json_parse_object(earlier.data, earlier.left), *before = json_member(old, "run");
    json_object *run = json_member(report, "run");

    if (before && is_revised(report, old))
        json_set_date(run, "revised", date_after(before, now));
    else if (json_member(before, "revised"))
        json_set_text(run, "revised", json_text(before, "revised"));
    if (json_member(run, "revised"))
        json_set_text(run, "first_rules",
                      json_text(before, json_member(before, "first_rules") ? "first_rules" : "rules"));
    json_object_put(old);
}
