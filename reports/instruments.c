#include "reports/instruments.h"

#include <string.h>

#include "common/binary/type.h"
#include "common/text.h"
#include "reports/analysis/role.h"
#include "reports/judgement/well_known.h"

struct loading {
    struct instruments *instruments;
    struct strings yara_files;
    const char *cache;
};

static bool take_entry(struct loading *loading, enum plan_entry kind, const char *value, struct error *error)
{
    struct instruments *instruments = loading->instruments;

    switch (kind) {
    case PLAN_YARA:
        strings_add(&loading->yara_files, "%s", value);
        break;
    case PLAN_SIGMA:
        sigma_add_file(&instruments->sigma, value);
        break;
    case PLAN_SILENCE:
        strings_add(&instruments->silenced, "%s", value);
        break;
    case PLAN_WELL_KNOWN:
        return well_known_read(value, instruments->well_known, error);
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
    return true;
}

static void settle_sigma(struct instruments *instruments)
{
    sigma_link(&instruments->sigma);
    for (size_t i = 0; i < instruments->sigma.count; i++) {
        struct sigma_rule *rule = &instruments->sigma.rules[i];

        for (size_t word = 0; word < instruments->silenced.count; word++)
            rule->silenced |= sigma_rule_is_called(rule, instruments->silenced.items[word]);
        if (rule->broken && !rule->silenced)
            strings_add(&instruments->skipped, "a Sigma rule was skipped: %s%s%s", rule->place,
                        text_starts_with(rule->problem, "line ") ? ", " : ": ", rule->problem);
    }
}

bool instruments_load(struct instruments *instruments, struct cursor plan, struct error *error)
{
    struct loading loading = {.instruments = instruments};
    bool ok = true;

    instruments->well_known = json_object_new_object();
    for (const char *entry;
         ok && plan.left &&
         (entry = (const char *)cursor_take(&plan, strnlen((const char *)plan.data, plan.left) + 1));)
        ok = take_entry(&loading, (enum plan_entry) * entry, entry + 1, error);
    settle_sigma(instruments);
    ok =
        ok &&
        (instruments->yara = yara_load(loading.yara_files.count ? loading.yara_files.items : (char *[]){NULL},
                                       loading.cache, error)) &&
        (instruments->magic = type_load(error));
    for (size_t i = 0; ok && i < json_count(yara_problems(instruments->yara)); i++)
        strings_add(&instruments->skipped, "a YARA file was skipped: %s",
                    json_as_text(json_at(yara_problems(instruments->yara), i)));
    strings_free(&loading.yara_files);
    return ok;
}

void instruments_free(struct instruments *instruments)
{
    if (instruments->yara)
        yara_free(instruments->yara);
    if (instruments->magic)
        magic_close(instruments->magic);
    sigma_free(&instruments->sigma);
    json_object_put(instruments->well_known);
    strings_free(&instruments->silenced);
    strings_free(&instruments->skipped);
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
