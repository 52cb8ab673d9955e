#include "reports/output/catalogue.h"

#include "common/text.h"
#include "reports/model/table.h"

static json_object *describe_rule(const struct sigma_rule *rule)
{
    json_object *row = sigma_rule_describe(rule);
    const char *blindness = rule->detection ? detection_blindness(rule->detection) : NULL;

    json_put_text(row, "status",
                  rule->broken     ? "broken"
                  : rule->problem  ? "unused"
                  : rule->silenced ? "silenced"
                  : rule->hidden   ? "part"
                  : blindness      ? "partial"
                                   : "active");
    json_put_bytes(row, "reason", rule->problem ? rule->problem : blindness);
    json_put_text(row, "source",
                  rule->detection     ? source_name(rule->source)
                  : rule->correlation ? "correlation"
                                      : NULL);
    json_put_bytes(row, "file", rule->place);
    return row;
}

json_object *catalogue_make(const struct instruments *instruments)
{
    json_object *catalogue = json_object_new_object(),
                *sigma = json_put(catalogue, "sigma", json_object_new_array());
    json_object *yara = json_put(catalogue, "yara", yara_list(instruments->yara));

    for (size_t i = 0; i < instruments->sigma.count; i++)
        json_append(sigma, describe_rule(&instruments->sigma.rules[i]));
    for (size_t i = 0; i < json_count(yara); i++)
        json_put_text(json_at(yara, i), "status",
                      instruments_silence(instruments, json_text(json_at(yara, i), "rule")) ? "silenced"
                                                                                            : "active");
    json_put(catalogue, "skipped", json_bytes_list(&instruments->skipped));
    json_put(catalogue, "mistakes", json_bytes_list(&instruments->mistakes));
    return catalogue;
}

static void write_rule(struct buffer *text, json_object *row)
{
    const char *name = json_text(row, json_get(row, "rule")     ? "rule"
                                      : *json_text(row, "name") ? "name"
                                                                : "id");
    struct buffer line = {0};

    buffer_printf(&line, "%-8s %-13s %-36s %s", json_text(row, "status"),
                  *name ? json_text(row, "level") : "", name,
                  json_text(row, json_get(row, "rule") ? "description" : "title"));
    if (*json_text(row, "author"))
        buffer_printf(&line, "  (by %s)", json_text(row, "author"));
    if (json_get(row, "reason"))
        buffer_printf(&line, "  [%s; %s]", json_text(row, "reason"), json_text(row, "file"));
    text_for_terminal(text, buffer_text(&line));
    buffer_add_text(text, "\n");
    buffer_free(&line);
}

void catalogue_write(struct buffer *text, json_object *catalogue)
{
    for (const char *const *key = (const char *[]){"sigma", "yara", NULL}; *key; key++) {
        json_object *rows = json_get(catalogue, *key), *tallies = json_object_new_object();

        for (size_t i = 0; i < json_count(rows); i++) {
            write_rule(text, json_at(rows, i));
            table_tally(tallies, json_text(json_at(rows, i), "status"));
        }
        buffer_printf(text, "%zu %s rules", json_count(rows), **key == 's' ? "Sigma" : "YARA");
        json_object_object_foreach (tallies, status, count)
            buffer_printf(text, ", %s %s", json_compact(count), status);
        buffer_add_text(text, **key == 's' ? "\n\n" : "\n");
        json_object_put(tallies);
    }
}
