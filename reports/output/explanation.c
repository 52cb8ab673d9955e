#include "reports/output/explanation.h"

#include "common/text.h"
#include "reports/support/lines.h"

static void explain_yara_rule(const char *rule, json_object *report, struct strings *lines)
{
    json_object *matches = json_member(report, "yara");
    size_t before = lines->count;

    FOR_EACH_ROW (match, matches)
        if (json_text_is(match, "rule", rule))
            strings_add(lines, "Match: %s, in %s %s", rule, json_text(match, "where"),
                        json_text(match, "target"));
    if (lines->count == before)
        strings_add(
            lines, "No match: %s, in the sample, the network's texts, %zu kept files or %zu memory dumps",
            rule, json_count(json_member(report, "dropped")), json_count(json_member(report, "memory")));
}

bool explanation_write(struct buffer *text, const struct rule_set *rule_set, json_object *report,
                       struct strings *lines, struct error *error)
{
    const char *word = rule_set->explained;

    FOR_EACH (const struct finding, rule, yara_list(rule_set->arena, rule_set->yara))
        if (text_fits(rule->title, word) || text_is(rule->file, word))
            explain_yara_rule(rule->title, report, lines);
    for (size_t i = 0; i < lines->count; i++) {
        struct buffer line = {0};

        buffer_add_text(&line, lines->items[i]);
        lines_end(text, &line);
    }
    return lines->count ||
           error_refuse(error, "no rule is called %s, and it is no file of rules; see detonator rules list",
                        word);
}
