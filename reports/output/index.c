#include "reports/output/index.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "reports/document/attack.h"
#include "reports/document/reading.h"
#include "reports/tables/tables.h"

#define SUMMARY_BYTES 300

struct gathering {
    json_object *terms, *known;
};

static void put_clipped(json_object *object, const char *key, const char *text, size_t limit)
{
    json_set(object, key, json_object_new_string_len(text, (int)text_prefix_length(text, limit)));
}

static void add_term(const struct gathering *gathering, const char *kind, const char *text, size_t length)
{
    size_t most = text_prefix_length(text, LIMIT_TERM_BYTES);
    char *key = xasprintf("%s %.*s", kind, (int)(length < most ? length : most), text);

    if (*text && length && !json_member(gathering->known, key) &&
        json_object_object_length(gathering->known) < LIMIT_INDEX_TERMS) {
        if (!json_member(gathering->terms, kind))
            json_set_array(gathering->terms, kind);
        json_append_text(json_member(gathering->terms, kind), key + strlen(kind) + 1);
        json_set_flag(gathering->known, key, true);
    }
    free(key);
}

static void add_made_term(const struct gathering *gathering, const char *kind, char *text)
{
    add_term(gathering, kind, text, SIZE_MAX);
    free(text);
}

static void add_column(const struct gathering *gathering, const char *kind, json_object *rows,
                       const char *key)
{
    FOR_EACH_ROW (row, rows)
        add_term(gathering, kind, json_text(row, key), SIZE_MAX);
}

static void add_former_titles(const struct gathering *gathering, const char *name)
{
    struct strings titles = {0};

    table_look_up_all(&former_titles_txt, name, &titles);
    for (size_t i = 0; i < titles.count; i++)
        add_term(gathering, "rule", titles.items[i], SIZE_MAX);
    strings_free(&titles);
}

static void add_technique(const struct gathering *gathering, const char *technique)
{
    struct strings ids = {0};

    attack_list_ids(technique, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        add_term(gathering, "technique", ids.items[i], SIZE_MAX);
        add_term(gathering, "technique", ids.items[i], strcspn(ids.items[i], "."));
    }
    strings_free(&ids);
}

static void name_member(json_object *rule, json_object *member)
{
    if (!json_member(rule, "members"))
        json_set_array(rule, "members");
    if (json_find(json_member(rule, "members"), "folder", json_text(member, "folder")))
        return;

    json_object *row = json_append_object(json_member(rule, "members"));

    put_clipped(row, "path", json_text(member, "path"), LIMIT_TERM_BYTES);
    json_share_each(row, member, "sha256", "verdict", "score", "folder");
}

/* `member` is the one whose matches these are, or NULL if the sample is no archive. */
static void add_rules(const struct gathering *gathering, json_object *rules, json_object *matches,
                      json_object *member)
{
    FOR_EACH_ROW (match, matches) {
        json_object *attack = json_member(match, "attack");
        const char *name = json_text(match, json_member(match, "rule") ? "rule" : "id");
        const char *title = json_text(match, json_member(match, "rule") ? "rule" : "title");
        json_object *rule = json_object_new_object();

        put_clipped(rule, "rule", name, LIMIT_TERM_BYTES);
        put_clipped(rule, "title", title, LIMIT_TERM_BYTES);
        json_set_text(rule, "level", json_text(match, "level"));
        if (!json_member(rules, name) && json_object_object_length(rules) < LIMIT_INDEX_TERMS)
            json_set(rules, name, json_object_get(rule));
        if (member && json_member(rules, name))
            name_member(json_member(rules, name), member);
        json_object_put(rule);
        add_term(gathering, "rule", name, SIZE_MAX);
        add_term(gathering, "rule", title, SIZE_MAX);
        add_term(gathering, "rule", json_text(match, "name"), SIZE_MAX);
        add_term(gathering, "rule", json_text(match, "family"), SIZE_MAX);
        add_former_titles(gathering, json_text(match, "name"));
        FOR_EACH_ROW (row, attack)
            add_technique(gathering, json_as_text(row));
    }
}

/* A name is also found by each domain above it, short of the top one. */
static void add_indicators(const struct gathering *gathering, json_object *indicators)
{
    FOR_EACH_ROW (indicator, indicators) {
        const char *value = json_text(indicator, "value");

        add_term(gathering, json_text_is(indicator, "type", "sha256") ? "hash" : "indicator", value,
                 SIZE_MAX);
        while (json_text_is(indicator, "type", "domain") && (value = strchr(value, '.')) &&
               strchr(++value, '.'))
            add_term(gathering, "indicator", value, SIZE_MAX);
    }
}

static void add_endpoints(const struct gathering *gathering, json_object *report)
{
    json_object *connections = tree_rows(report, "/network/connections", NULL);

    for (size_t i = 0; i < json_count(connections) && i < LIMIT_INDEX_ROWS; i++) {
        json_object *row = json_at(connections, i);

        FOR_EACH_WORD (key, "name", "dst") {
            add_term(gathering, "indicator", json_text(row, key), SIZE_MAX);
            if (*json_text(row, key) && json_int(row, "dport"))
                add_made_term(gathering, "indicator",
                              xasprintf("%s:%ld", json_text(row, key), json_int(row, "dport")));
        }
    }
    json_object_put(connections);
}

/* The first rows of what the report shows besides, so that an analyst can paste any of it. */
static void add_behaviour(const struct gathering *gathering, json_object *report)
{
    static const char *const columns[][2] = {{"/persistence", "path"},     {"/processes", "exe"},
                                             {"/registry", "key"},         {"/registry", "value"},
                                             {"/windows/mutexes", "name"}, {"/network/http", "url"},
                                             {"/network/dns", "query"},    {"/actions", "detail"}};
    json_object *processes = json_member(report, "processes"), *files = json_member(report, "files");

    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        json_object *rows = tree_rows(report, columns[column][0], NULL);

        for (size_t i = 0; i < json_count(rows) && i < LIMIT_INDEX_ROWS; i++)
            add_term(gathering, "behaviour", json_text(json_at(rows, i), columns[column][1]), SIZE_MAX);
        json_object_put(rows);
    }
    for (size_t i = 0; i < json_count(processes) && i < LIMIT_INDEX_ROWS; i++)
        add_made_term(gathering, "behaviour", stored_command_line(json_at(processes, i)));
    for (size_t i = 0, changed = 0; i < json_count(files) && changed < LIMIT_INDEX_ROWS; i++) {
        if (json_flag(json_at(files, i), "changed"))
            add_term(gathering, "behaviour", json_text(json_at(files, i), "path"), SIZE_MAX);
        changed += json_flag(json_at(files, i), "changed");
    }
}

static void add_mails(const struct gathering *gathering, json_object *documents)
{
    FOR_EACH_ROW (document, documents) {
        json_object *mail = json_member(document, "mail");
        const char *from = json_text(mail, "from");

        FOR_EACH_WORD (key, "subject", "from_name")
            add_term(gathering, "name", json_text(mail, key), SIZE_MAX);
        add_term(gathering, "indicator", json_text(mail, "message_id"), SIZE_MAX);
        add_term(gathering, "indicator", strchr(from, '@') ? strrchr(from, '@') + 1 : "", SIZE_MAX);
    }
}

static void add_rules_of_tree(const struct gathering *gathering, json_object *rules, json_object *report)
{
    json_object *members = json_member(json_member(report, "sample"), "members");

    for (size_t i = 0; i <= json_count(members); i++) {
        json_object *member = i ? json_at(members, i - 1) : json_find(members, "folder", ".");
        json_object *findings = i ? json_member(member, "findings") : report;

        add_rules(gathering, rules, json_member(findings, "signatures"), member);
        add_rules(gathering, rules, json_member(findings, "yara"), member);
        add_term(gathering, "hash",
                 json_text(i ? findings : json_member(json_member(report, "static"), "pe"), "imphash"),
                 SIZE_MAX);
    }
}

/* What matters most comes first, since a flood meets the limit. */
static void gather(json_object *index, json_object *report)
{
    struct gathering gathering = {json_set_object(index, "terms"), json_object_new_object()};
    json_object *sample = json_member(report, "sample");
    json_object *sessions = tree_rows(report, "/network/tls", NULL),
                *dropped = tree_rows(report, "/dropped", NULL);
    json_object *rules = json_object_new_object(), *list = json_set_array(index, "rules");

    add_term(&gathering, "hash", json_text(sample, "md5"), SIZE_MAX);
    add_term(&gathering, "hash", json_text(sample, "sha1"), SIZE_MAX);
    add_rules_of_tree(&gathering, rules, report);
    add_mails(&gathering, json_member(report, "documents"));
    add_indicators(&gathering, json_member(report, "iocs"));
    add_column(&gathering, "indicator", sessions, "ja3");
    add_column(&gathering, "indicator", sessions, "ja4");
    add_column(&gathering, "hash", json_member(sample, "members"), "sha256");
    add_column(&gathering, "hash", dropped, "sha256");
    add_column(&gathering, "hash", json_member(report, "memory"), "sha256");
    add_column(&gathering, "name", json_member(sample, "members"), "path");
    add_endpoints(&gathering, report);
    add_behaviour(&gathering, report);
    json_object_object_foreach (rules, name, rule) {
        (void)name;
        json_append(list, json_object_get(rule));
    }
    json_object_put(dropped);
    json_object_put(sessions);
    json_object_put(rules);
    json_object_put(gathering.known);
}

void index_write(struct buffer *text, json_object *report)
{
    json_object *index = json_object_new_object(), *verdict = json_member(report, "verdict");
    const char *telling = json_text_is(verdict, "label", "inconclusive") ? "caveats" : "summary";

    json_set_text(index, "verdict", json_text(verdict, "label"));
    json_set_int(index, "score", json_int(verdict, "score"));
    json_set_text(index, "outcome", json_text(json_member(report, "run"), "outcome"));
    put_clipped(index, "type", json_text(json_member(report, "sample"), "type"), SUMMARY_BYTES);
    put_clipped(index, "summary", json_as_text(json_at(json_member(verdict, telling), 0)), SUMMARY_BYTES);
    json_set_text(index, "tlsh", json_text(json_member(report, "static"), "tlsh"));
    json_set_text(index, "behaviour",
                  json_count(json_member(report, "behaviour")) ? json_text(report, "behaviour_digest") : "");
    json_share(index, "retry", verdict);
    gather(index, report);
    buffer_add_text(text, json_compact(index));
    json_object_put(index);
}
