#include "reports/output/catalogue.h"

#include "common/text.h"
#include "reports/document/document.h"

static json_object *describe_rule(struct arena *arena, struct sigma_rule *rule)
{
    json_object *row = document_sigma_rule(sigma_rule_describe(arena, rule));
    const char *blindness = sigma_rule_detection(rule) ? detection_blindness(rule->detection) : NULL;

    json_set_text(row, "status",
                  sigma_rule_is_broken(rule) ? "broken"
                  : rule->problem            ? "unused"
                  : rule->silenced           ? "silenced"
                  : rule->hidden             ? "part"
                  : blindness                ? "partial"
                                             : "active");
    json_set_bytes(row, "reason", rule->problem ? rule->problem : blindness);
    json_set_text(row, "source",
                  rule->detection     ? source_name(rule->source)
                  : rule->correlation ? "correlation"
                                      : NULL);
    json_set_bytes(row, "file", rule->place);
    return row;
}

json_object *catalogue_make(const struct rule_set *rule_set)
{
    json_object *catalogue = json_object_new_object(), *sigma = json_set_array(catalogue, "sigma");
    json_object *yara = json_set_array(catalogue, "yara");

    for (size_t i = 0; i < rule_set->sigma.count; i++)
        json_append(sigma, describe_rule(rule_set->arena, &rule_set->sigma.rules[i]));
    FOR_EACH (const struct finding, rule, yara_list(rule_set->arena, rule_set->yara)) {
        json_object *row = json_append(yara, document_yara_rule(rule));

        json_set_text(row, "file", rule->file);
        json_set_text(row, "status", rule_set_silences(rule_set, rule->title) ? "silenced" : "active");
    }
    json_set(catalogue, "skipped", json_bytes_list(&rule_set->skipped));
    json_set(catalogue, "mistakes", json_bytes_list(&rule_set->mistakes));
    json_set(catalogue, "errors", json_bytes_list(&rule_set->errors));
    return catalogue;
}

static void write_rule(struct buffer *text, json_object *row)
{
    const char *name = json_text(row, json_member(row, "rule")  ? "rule"
                                      : *json_text(row, "name") ? "name"
                                                                : "id");
    struct buffer line = {0};

    buffer_printf(&line, "%-8s %-13s %-36s %s", json_text(row, "status"),
                  *name ? json_text(row, "level") : "", name,
                  json_text(row, json_member(row, "rule") ? "description" : "title"));
    if (*json_text(row, "author"))
        buffer_printf(&line, "  (by %s)", json_text(row, "author"));
    if (json_member(row, "reason"))
        buffer_printf(&line, "  [%s; %s]", json_text(row, "reason"), json_text(row, "file"));
    text_for_terminal(text, buffer_text(&line));
    buffer_add_text(text, "\n");
    buffer_free(&line);
}

void catalogue_write(struct buffer *text, json_object *catalogue)
{
    FOR_EACH_WORD (key, "sigma", "yara") {
        json_object *rows = json_member(catalogue, key), *tallies = json_object_new_object();

        FOR_EACH_ROW (row, rows) {
            const char *status = json_text(row, "status");

            write_rule(text, row);
            json_set_int(tallies, status, json_int(tallies, status) + 1);
        }
        buffer_printf(text, "%zu %s rules", json_count(rows), *key == 's' ? "Sigma" : "YARA");
        json_object_object_foreach (tallies, status, count)
            buffer_printf(text, ", %s %s", json_compact(count), status);
        buffer_add_text(text, *key == 's' ? "\n\n" : "\n");
        json_object_put(tallies);
    }
}
