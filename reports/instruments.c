#include "reports/instruments.h"

#include <string.h>

#include "common/binary/type.h"
#include "common/limits.h"
#include "common/text.h"
#include "reports/analysis/role.h"
#include "reports/judgement/levels.h"
#include "reports/judgement/well_known.h"

struct loading {
    struct instruments *instruments;
    struct strings yara_files;
    const char *cache;
};

static void read_sigma(json_object *file, const char *path)
{
    struct buffer text = {0};
    struct error error;
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, &text, &error);

    json_put_text(file, "path", path);
    json_put_text(file, ok ? "text" : "problem", ok ? buffer_text(&text) : error.message);
    buffer_free(&text);
}

static void compile_sigma(struct sigma *sigma, json_object *file)
{
    struct buffer text = {0};

    buffer_add_text(&text, json_text(file, "text"));
    if (json_get(file, "problem"))
        sigma_add_unreadable(sigma, json_text(file, "path"), json_text(file, "problem"));
    else
        sigma_add_text(sigma, json_text(file, "path"), &text);
    buffer_free(&text);
}

static void take_entry(struct loading *loading, enum plan_entry kind, const char *value)
{
    struct instruments *instruments = loading->instruments;

    switch (kind) {
    case PLAN_YARA:
        strings_add(&loading->yara_files, "%s", value);
        break;
    case PLAN_SIGMA:
        read_sigma(json_append(instruments->sigma_files, json_object_new_object()), value);
        break;
    case PLAN_SILENCE:
        strings_add(&instruments->silenced, "%s", value);
        break;
    case PLAN_WELL_KNOWN:
        well_known_read(value, instruments->well_known, &instruments->mistakes);
        break;
    case PLAN_CACHE:
        loading->cache = value;
        break;
    case PLAN_EXPLAIN:
        instruments->explained = xstrdup(value);
        break;
    case PLAN_LIST:
        instruments->listing = true;
        break;
    }
}

static void check_level(struct instruments *instruments, const char *rule, const char *level)
{
    if (*level && !level_is_known(level) && instruments->mistakes.count < LIMIT_REPORT_EVIDENCE)
        strings_add(&instruments->mistakes,
                    "the rule \"%.200s\" has the level \"%.40s\", which is none of informational, low, "
                    "medium, high and critical",
                    rule, level);
}

static void settle_sigma(struct instruments *instruments)
{
    for (size_t i = 0; i < json_count(instruments->sigma_files); i++)
        compile_sigma(&instruments->sigma, json_at(instruments->sigma_files, i));
    json_object_put(instruments->sigma_files);
    instruments->sigma_files = NULL;
    sigma_link(&instruments->sigma);
    for (size_t i = 0; i < instruments->sigma.count; i++) {
        struct sigma_rule *rule = &instruments->sigma.rules[i];

        for (size_t word = 0; word < instruments->silenced.count; word++)
            rule->silenced |= sigma_rule_is_called(rule, instruments->silenced.items[word]);
        if (!rule->silenced)
            check_level(instruments, json_text(rule->document, "title"), json_text(rule->document, "level"));
        if (rule->broken && !rule->silenced)
            strings_add(&instruments->skipped, "a Sigma rule was skipped: %s%s%s", rule->place,
                        text_starts_with(rule->problem, "line ") ? ", " : ": ", rule->problem);
    }
}

bool instruments_read(struct instruments *instruments, struct cursor plan, struct error *error)
{
    struct loading loading = {.instruments = instruments};

    instruments->sigma_files = json_object_new_array();
    instruments->well_known = json_object_new_object();
    for (const char *entry; plan.left && (entry = (const char *)cursor_take(
                                              &plan, strnlen((const char *)plan.data, plan.left) + 1));)
        take_entry(&loading, (enum plan_entry) * entry, entry + 1);
    instruments->yara = yara_read(loading.yara_files.items, loading.cache);
    strings_free(&loading.yara_files);
    return (instruments->magic = type_load(error));
}

bool instruments_compile(struct instruments *instruments, struct error *error)
{
    bool ok = yara_compile(instruments->yara, error);

    settle_sigma(instruments);
    for (size_t i = 0; ok && i < json_count(yara_problems(instruments->yara)); i++)
        strings_add(&instruments->skipped, "a YARA file was skipped: %s",
                    json_as_text(json_at(yara_problems(instruments->yara), i)));

    json_object *odd = ok ? yara_list_odd_levels(instruments->yara) : NULL;

    for (size_t i = 0; i < json_count(odd); i++)
        if (!instruments_silence(instruments, json_text(json_at(odd, i), "rule")))
            check_level(instruments, json_text(json_at(odd, i), "rule"), json_text(json_at(odd, i), "level"));
    json_object_put(odd);
    return ok;
}

void instruments_free(struct instruments *instruments)
{
    if (instruments->yara)
        yara_free(instruments->yara);
    if (instruments->magic)
        magic_close(instruments->magic);
    sigma_free(&instruments->sigma);
    json_object_put(instruments->sigma_files);
    json_object_put(instruments->well_known);
    strings_free(&instruments->silenced);
    strings_free(&instruments->skipped);
    strings_free(&instruments->mistakes);
    free(instruments->explained);
}

bool instruments_silence(const struct instruments *instruments, const char *yara_rule)
{
    for (size_t i = 0; i < instruments->silenced.count; i++)
        if (text_fits(yara_rule, instruments->silenced.items[i]))
            return true;
    return false;
}

struct digest instruments_digest(const struct instruments *instruments)
{
    struct buffer all = {0};

    buffer_printf(&all, "%s %s %s", yara_digest(instruments->yara).hex,
                  buffer_text(&instruments->sigma.digests), json_compact(instruments->well_known));
    for (size_t i = 0; i < instruments->silenced.count; i++)
        buffer_printf(&all, "\n%s", instruments->silenced.items[i]);

    struct digest digest = digest_of_text(buffer_text(&all));

    buffer_free(&all);
    return digest;
}
