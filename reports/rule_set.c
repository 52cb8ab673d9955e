#include "reports/rule_set.h"

#include <string.h>

#include "common/binary/type.h"
#include "common/limits.h"
#include "common/text.h"
#include "reports/analysis/role.h"
#include "reports/judgement/levels.h"
#include "reports/sites/well_known.h"

struct loading {
    struct rule_set *rule_set;
    struct strings yara_files;
    const char *cache;
};

static void read_sigma(json_object *file, const char *path)
{
    struct buffer text = {0};
    struct error error;
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, &text, &error);

    json_set_text(file, "path", path);
    json_set_text(file, ok ? "text" : "problem", ok ? buffer_text(&text) : error.message);
    buffer_free(&text);
}

static void compile_sigma(struct sigma *sigma, json_object *file)
{
    struct buffer text = {0};

    buffer_add_text(&text, json_text(file, "text"));
    if (json_member(file, "problem"))
        sigma_add_unreadable(sigma, json_text(file, "path"), json_text(file, "problem"));
    else
        sigma_add_text(sigma, json_text(file, "path"), &text);
    buffer_free(&text);
}

static void take_entry(struct loading *loading, enum plan_entry kind, const char *value)
{
    struct rule_set *rule_set = loading->rule_set;

    switch (kind) {
    case PLAN_YARA:
        strings_add(&loading->yara_files, "%s", value);
        break;
    case PLAN_SIGMA:
        read_sigma(json_append(rule_set->sigma_files, json_object_new_object()), value);
        break;
    case PLAN_SILENCE:
        strings_add(&rule_set->silenced, "%s", value);
        break;
    case PLAN_WELL_KNOWN:
        well_known_read(value, rule_set->well_known, &rule_set->mistakes);
        break;
    case PLAN_CACHE:
        loading->cache = value;
        break;
    case PLAN_EXPLAIN:
        rule_set->explained = xstrdup(value);
        break;
    case PLAN_LIST:
        rule_set->listing = true;
        break;
    }
}

static void check_level(struct rule_set *rule_set, const char *rule, const char *level)
{
    if (*level && !level_is_known(level) && rule_set->mistakes.count < LIMIT_REPORT_EVIDENCE)
        strings_add(&rule_set->mistakes,
                    "the rule \"%.200s\" has the level \"%.40s\", which is none of informational, low, "
                    "medium, high and critical",
                    rule, level);
}

static void settle_sigma(struct rule_set *rule_set)
{
    for (size_t i = 0; i < json_count(rule_set->sigma_files); i++)
        compile_sigma(&rule_set->sigma, json_at(rule_set->sigma_files, i));
    json_object_put(rule_set->sigma_files);
    rule_set->sigma_files = NULL;
    sigma_link(&rule_set->sigma);
    for (size_t i = 0; i < rule_set->sigma.count; i++) {
        struct sigma_rule *rule = &rule_set->sigma.rules[i];

        for (size_t word = 0; word < rule_set->silenced.count; word++)
            rule->silenced |= sigma_rule_is_called(rule, rule_set->silenced.items[word]);
        if (!rule->silenced)
            check_level(rule_set, json_text(rule->document, "title"), json_text(rule->document, "level"));
        if (rule->broken && !rule->silenced)
            strings_add(&rule_set->skipped, "a Sigma rule was skipped: %s%s%s", rule->place,
                        text_starts_with(rule->problem, "line ") ? ", " : ": ", rule->problem);
    }
}

bool rule_set_read(struct rule_set *rule_set, struct cursor plan, struct error *error)
{
    struct loading loading = {.rule_set = rule_set};

    rule_set->sigma_files = json_object_new_array();
    rule_set->well_known = json_object_new_object();
    for (const char *entry; plan.left && (entry = (const char *)cursor_take(
                                              &plan, strnlen((const char *)plan.data, plan.left) + 1));)
        take_entry(&loading, (enum plan_entry) * entry, entry + 1);
    rule_set->yara = yara_read(loading.yara_files.items, loading.cache);
    strings_free(&loading.yara_files);
    return (rule_set->magic = type_load(error));
}

bool rule_set_compile(struct rule_set *rule_set, struct error *error)
{
    bool ok = yara_compile(rule_set->yara, error);

    settle_sigma(rule_set);
    for (size_t i = 0; ok && i < json_count(yara_problems(rule_set->yara)); i++)
        strings_add(&rule_set->skipped, "a YARA file was skipped: %s",
                    json_as_text(json_at(yara_problems(rule_set->yara), i)));

    json_object *odd = ok ? yara_list_odd_levels(rule_set->yara) : NULL;

    for (size_t i = 0; i < json_count(odd); i++)
        if (!rule_set_silence(rule_set, json_text(json_at(odd, i), "rule")))
            check_level(rule_set, json_text(json_at(odd, i), "rule"), json_text(json_at(odd, i), "level"));
    json_object_put(odd);
    return ok;
}

void rule_set_free(struct rule_set *rule_set)
{
    if (rule_set->yara)
        yara_free(rule_set->yara);
    if (rule_set->magic)
        magic_close(rule_set->magic);
    sigma_free(&rule_set->sigma);
    json_object_put(rule_set->sigma_files);
    json_object_put(rule_set->well_known);
    strings_free(&rule_set->silenced);
    strings_free(&rule_set->skipped);
    strings_free(&rule_set->mistakes);
    free(rule_set->explained);
}

bool rule_set_silence(const struct rule_set *rule_set, const char *yara_rule)
{
    for (size_t i = 0; i < rule_set->silenced.count; i++)
        if (text_fits(yara_rule, rule_set->silenced.items[i]))
            return true;
    return false;
}

struct digest rule_set_digest(const struct rule_set *rule_set)
{
    struct buffer all = {0};

    buffer_printf(&all, "%s %s %s", yara_digest(rule_set->yara).hex, buffer_text(&rule_set->sigma.digests),
                  json_compact(rule_set->well_known));
    for (size_t i = 0; i < rule_set->silenced.count; i++)
        buffer_printf(&all, "\n%s", rule_set->silenced.items[i]);

    struct digest digest = digest_of_text(buffer_text(&all));

    buffer_free(&all);
    return digest;
}
