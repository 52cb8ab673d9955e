#include "reports/output/explanation.h"

#include "common/text.h"
#include "reports/output/lines.h"

static void explain_yara_rule(json_object *rule, json_object *report, struct strings *lines)
{
    json_object *matches = json_member(report, "yara");
    size_t before = lines->count;

    for (size_t i = 0; i < json_count(matches); i++) {
        json_object *match = json_at(matches, i);

        if (json_text_is(match, "rule", json_text(rule, "rule")))
            strings_add(lines, "Match: %s, in %s %s", json_text(rule, "rule"), json_text(match, "where"),
                        json_text(match, "target"));
    }
    if (lines->count == before)
        strings_add(lines,
                    "No match: %s, in the sample, the network's texts, %zu kept files or %zu memory dumps",
                    json_text(rule, "rule"), json_count(json_member(report, "dropped")),
                    json_count(json_member(report, "memory")));
}

bool explanation_write(struct buffer *text, const struct rule_set *rule_set, json_object *report,
                       struct strings *lines, struct error *error)
{
    const char *word = rule_set->explained;
    json_object *rules = yara_list(rule_set->yara);

    for (size_t i = 0; i < json_count(rules); i++)
        if (text_fits(json_text(json_at(rules, i), "rule"), word) ||
            json_text_is(json_at(rules, i), "file", word))
            explain_yara_rule(json_at(rules, i), report, lines);
    json_object_put(rules);
    for (size_t i = 0; i < lines->count; i++) {
        struct buffer line = {0};

        buffer_add_text(&line, lines->items[i]);
        lines_end(text, &line);
    }
    return lines->count ||
           error_refuse(error, "no rule is called %s, and it is no file of rules; see detonator rules list",
                        word);
}
