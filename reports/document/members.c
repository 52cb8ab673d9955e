#include "reports/document/members.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"

#include "reports/document/columns.h"
#include "reports/document/reading.h"

/* Older runs do not say what became of a member, so its type has to. */
static const char *treatment_of(json_object *members, size_t index)
{
    json_object *member = json_at(members, index);
    const char *path = json_text(member, "path"), *next = json_text(json_at(members, index + 1), "path");

    FOR_EACH_WORD (known, "run", "opened", "read", "inert", "unexamined")
        if (json_text_is(member, "treatment", known))
            return known;
    if (json_flag(member, "runnable"))
        return "run";
    if (text_starts_with(next, path) && next[strlen(path)] == '/')
        return "opened";
    return text_fits_any(json_text(member, "type"),
                         "empty ASCII*text* Unicode*text* JSON* CSV* PNG* JPEG* GIF*")
               ? "inert"
               : "unexamined";
}

GPtrArray *members_list_unexamined(struct arena *arena, json_object *record)
{
    json_object *sample = json_member(record, "sample"), *members = json_member(sample, "members");
    GPtrArray *list = NULL;

    FOR_EACH_ROW (row, json_member(sample, "unexamined"))
        list_add(arena, &list, json_as_text(row));
    for (size_t i = 0; i < json_count(members) && list_count(list) < LIMIT_REPORT_EVIDENCE; i++) {
        if (json_member(json_at(members, i), "treatment") ||
            strcmp(treatment_of(members, i), "unexamined") != 0 ||
            json_int(json_member(record, "entry"), "number") == (int64_t)i + 1)
            continue;
        list_add(arena, &list,
                 arena_printf(arena, "%s was only scanned, and is not known to be inert",
                              json_text(json_at(members, i), "path")));
    }
    return list;
}

json_object *members_describe(const struct evidence *evidence, json_object *verdict)
{
    json_object *recorded = json_member(json_member(evidence->record, "sample"), "members");
    json_object *list = json_object_new_array();

    for (size_t i = 0; i < json_count(recorded); i++) {
        json_object *given = json_at(recorded, i), *member = json_append_object(list);
        char *folder = xasprintf(RUN_MEMBERS "/%zu", i + 1);
        bool this_run = json_int(json_member(evidence->record, "entry"), "number") == (int64_t)i + 1;
        json_object *findings = this_run ? NULL : json_member(evidence->siblings, folder);
        json_object *own = this_run ? verdict : json_member(findings, "verdict");

        json_set_text(member, "path", json_text(given, "path"));
        json_set_int(member, "size", json_int(given, "size"));
        json_set_text(member, "type", json_text(given, "type"));
        json_set_text(member, "sha256", json_text(given, "sha256"));
        json_set_flag(member, "runnable", json_flag(given, "runnable"));
        json_set_text(member, "treatment", own ? "run" : treatment_of(recorded, i));
        json_set(member, "verdict", json_object_get(json_member(own, "label")));
        json_share(member, "score", own);
        json_set_text(member, "folder", this_run ? "." : own ? folder : NULL);
        if (findings)
            json_set(member, "findings", json_object_get(findings));
        free(folder);
    }
    return list;
}

static bool is_bad(json_object *member)
{
    return text_fits_any(json_text(member, "verdict"), "suspicious malicious");
}

/* The first sighting stands. One by a bad member that must not be blocked is enough, as within a run. */
static void add_indicator(struct keyed_rows *table, json_object *given, json_object *member, size_t index)
{
    char *key = xasprintf("%s %s", json_text(given, "type"), json_text(given, "value"));

    json_object *row = keyed_row(table, key);

    if (!json_object_object_length(row)) {
        json_object_object_foreach (given, name, value)
            json_set(row, name, json_object_get(value));
        if (member) {
            json_append(json_set_array(row, "evidence"),
                        OBJECT(AS("text", json_text(given, "role")), {"process", NULL}, {"t", NULL},
                               FORMAT("ref", "/sample/members/%zu", index)));
            json_set_text(row, "member", json_text(member, "path"));
        }
    }
    if (!json_flag(given, "actionable") && !json_text_is(given, "role", "sample") &&
        (!member || is_bad(member)))
        json_set_flag(row, "actionable", false);

    free(key);
}

static void add_hash(struct keyed_rows *table, json_object *member, size_t index)
{
    json_object *indicator = OBJECT(AS("type", "sha256"), AS("value", json_text(member, "sha256")),
                                    AS("role", "member"), AS("actionable", (bool)true));

    add_indicator(table, indicator, member, index);
    json_object_put(indicator);
}

/* A member's hash is fit to block only if its own run was bad, and not just the archive around it. */
void members_merge(json_object *report)
{
    json_object *members = json_member(json_member(report, "sample"), "members"),
                *own = json_member(report, "iocs");
    struct keyed_rows table = keyed_rows_make();
    size_t run = 0, bad = 0;

    FOR_EACH_ROW (row, own)
        add_indicator(&table, row, NULL, 0);
    for (size_t i = 0; i < json_count(members); i++) {
        json_object *member = json_at(members, i), *findings = json_member(member, "findings");
        json_object *signatures = json_member(findings ? findings : report, "signatures");

        FOR_EACH_ROW (indicator, json_member(findings, "iocs"))
            add_indicator(&table, indicator, member, i);
        if (is_bad(member) && !json_text_is(member, "type", "URL") &&
            stored_score(json_at(signatures, 0)) >= SCORE_SUSPICIOUS)
            add_hash(&table, member, i);
        run += json_member(member, "verdict") != NULL;
        bad += is_bad(member);
        if (json_member(findings, "iocs"))
            json_object_object_del(findings, "iocs");
    }
    if (run > 1)
        json_append(
            json_member(json_member(report, "verdict"), "summary"),
            column_new_text(xasprintf("Of the %zu members that were run, %zu %s suspicious or malicious.",
                                      run, bad, bad == 1 ? "is" : "are")));
    json_set(report, "iocs", json_object_get(table.rows));
    keyed_rows_free(&table);
}

static void share_rows(json_object *findings, const char *key, json_object *source, size_t limit)
{
    json_object *list = json_set_array(findings, key);

    for (size_t i = 0; i < json_count(json_member(source, key)) && i < limit; i++)
        json_append(list, json_object_get(json_at(json_member(source, key), i)));
}

json_object *members_extract_findings(json_object *report)
{
    json_object *findings = json_object_new_object(), *network = json_set_object(findings, "network");

    json_share_each(findings, report, "verdict", "signatures");
    FOR_EACH_WORD (key, "browser", "office")
        if (json_member(report, key))
            json_share(findings, key, report);
    share_rows(findings, "yara", report, LIMIT_MEMBER_ROWS);
    share_rows(findings, "configs", report, LIMIT_MEMBER_ROWS);
    share_rows(findings, "iocs", report, LIMIT_REPORT_INDICATORS);
    share_rows(findings, "dropped", report, LIMIT_MEMBER_ROWS);
    FOR_EACH_WORD (key, "connections", "dns", "http", "tls", "alerts")
        share_rows(network, key, json_member(report, "network"), LIMIT_MEMBER_ROWS);
    json_share(findings, "imphash", json_member(json_member(report, "static"), "pe"));
    return findings;
}
