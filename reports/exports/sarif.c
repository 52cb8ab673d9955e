/* The findings as a SARIF 2.1.0 log, for a pipeline's code scanning. */
#include <string.h>

#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/exports/exports.h"

struct log {
    json_object *report, *results;
    struct keyed_rows rules;
};

/* Brackets would make a link of a sample's text (3.11.6), and braces a placeholder (3.11.5). */
static json_object *message(const char *text)
{
    struct buffer safe = {0};

    for (; *text; text++)
        buffer_printf(&safe,
                      strchr("[]\\", *text) ? "\\%c"
                      : *text == '{'        ? "{%c"
                      : *text == '}'        ? "}%c"
                                            : "%c",
                      *text);
    return OBJECT({"text", column_new_text(buffer_release(&safe))});
}

static json_object *list_of(json_object *item)
{
    json_object *list = json_object_new_array();

    json_append(list, item);
    return list;
}

static json_object *artifact_location(json_object *report)
{
    return OBJECT({"uri", column_new_text(g_uri_escape_string(
                              json_text(json_member(report, "sample"), "name"), NULL, false))},
                  AS("index", (int64_t)0));
}

static json_object *add_result(struct log *log, const char *id, const char *title, const char *description,
                               int64_t points, const char *text)
{
    const char *level = points >= SCORE_MALICIOUS ? "error" : points >= SCORE_SUSPICIOUS ? "warning" : "note";
    json_object *rule = keyed_row(&log->rules, id);
    json_object *place = OBJECT({"artifactLocation", artifact_location(log->report)},
                                {"region", OBJECT(AS("startLine", (int64_t)1))});

    EXTEND(rule, AS("id", id), {"shortDescription", message(title)},
           {"fullDescription", message(*description ? description : title)},
           {"defaultConfiguration", OBJECT(AS("level", level))},
           {"properties", OBJECT(FORMAT("security-severity", "%ld.0", points),
                                 {"tags", list_of(column_text("security"))})});
    return json_append(log->results, OBJECT(AS("ruleId", id), AS("level", level), {"message", message(text)},
                                            {"locations", list_of(OBJECT({"physicalLocation", place}))}));
}

static void add_signature(struct log *log, json_object *finding)
{
    char *text = xasprintf("%s: %s", json_text(finding, "title"),
                           json_text(json_at(json_member(finding, "evidence"), 0), "text"));
    json_object *result = add_result(log,
                                     json_text(finding, *json_text(finding, "name") ? "name"
                                                        : *json_text(finding, "id") ? "id"
                                                                                    : "title"),
                                     json_text(finding, "title"), json_text(finding, "description"),
                                     stored_score(finding), text);

    json_share_each(json_set_object(result, "properties"), finding, "attack", "tactics", "phases");
    free(text);
}

static void add_match(struct log *log, json_object *match)
{
    char *text = xasprintf("%s matches %s (%s)", json_text(match, "target"), json_text(match, "rule"),
                           json_text(match, "where"));

    add_result(log, json_text(match, "rule"), json_text(match, "rule"), json_text(match, "description"),
               stored_score(match), text);
    free(text);
}

/* A log with no result reads as clean, so any other verdict is a result too. */
void export_sarif(struct buffer *text, json_object *report)
{
    struct log log = {report, json_object_new_array(), keyed_rows_make()};
    json_object *signatures = tree_rows(report, "/signatures", "id"),
                *matches = tree_rows(report, "/yara", NULL), *verdict = json_member(report, "verdict");
    char *summary = export_summary(report), *id = xasprintf("verdict_%s", json_text(verdict, "label")),
         *title = xasprintf("The sample is %s", json_text(verdict, "label"));

    if (!json_text_is(verdict, "label", "clean"))
        add_result(&log, id, title, "", MAX(json_int(verdict, "score"), SCORE_SUSPICIOUS), summary);
    FOR_EACH_ROW (finding, signatures)
        if (stored_score(finding))
            add_signature(&log, finding);
    FOR_EACH_ROW (match, matches)
        if (stored_score(match))
            add_match(&log, match);

    json_object *artifact =
        OBJECT({"location", artifact_location(report)},
               {"hashes", OBJECT(AS("sha-256", json_text(json_member(report, "sample"), "sha256")))});
    json_object *run = OBJECT(
        {"tool",
         OBJECT({"driver", OBJECT(AS("name", "Detonator"), {"rules", json_object_get(log.rules.rows)})})},
        {"artifacts", list_of(artifact)}, {"results", log.results},
        {"properties",
         OBJECT(AS("verdict", json_text(verdict, "label")), AS("score", json_int(verdict, "score")))});

    export_json(
        text,
        OBJECT(
            AS("$schema",
               "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"),
            AS("version", "2.1.0"), {"runs", list_of(run)}));
    free(title);
    free(id);
    free(summary);
    keyed_rows_free(&log.rules);
    json_object_put(matches);
    json_object_put(signatures);
}
