#include "reports/rule_set/rule_set.h"

#include <string.h>

#include "common/binary/type.h"
#include "common/limits.h"
#include "reports/rule_set/sigma_files.h"
#include "reports/sites/well_known.h"

struct loading {
    struct rule_set *rule_set;
    GPtrArray *yara_files, *sigma_files;
    const char *cache;
};

static void take_entry(struct loading *loading, enum plan_entry kind, const char *value)
{
    struct rule_set *rule_set = loading->rule_set;
    struct digest digest;

    switch (kind) {
    case PLAN_YARA:
        list_add(rule_set->arena, &loading->yara_files, value);
        break;
    case PLAN_SIGMA:
        list_add(rule_set->arena, &loading->sigma_files, value);
        break;
    case PLAN_SURICATA:
        strings_add(&rule_set->suricata, "%s",
                    digest_of_file(value, &digest, &(struct error){0}) ? digest.hex : "");
        break;
    case PLAN_SILENCE:
        strings_add(&rule_set->silenced, "%s", value);
        break;
    case PLAN_WELL_KNOWN:
        well_known_read(value, rule_set->well_known, &rule_set->mistakes);
        break;
    case PLAN_WEIGHT:
        strings_add(&rule_set->weights, "%s", value);
        break;
    case PLAN_EXTRACTOR:
        strings_add(&rule_set->extractors, "%s", value);
        break;
    case PLAN_CACHE:
        loading->cache = value;
        break;
    case PLAN_EXPLAIN:
        rule_set->explained = value;
        break;
    case PLAN_LIST:
        rule_set->listing = true;
        break;
    case PLAN_SEARCH:
        rule_set->searching = true;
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

static void check_yara_level(void *rule_set, const char *rule, const char *level)
{
    if (!rule_set_silences(rule_set, rule))
        check_level(rule_set, rule, level);
}

static void note_skipped(struct rule_set *rule_set, const char *what, const char *error)
{
    strings_add(&rule_set->errors, "%s", error);
    strings_add(&rule_set->skipped, "%s was skipped: %s", what, error);
}

/* Whether the word is the file at that place, or a folder above it, by its whole path or the end of that. */
static bool names_place(const char *word, const char *place)
{
    for (const char *found = place; *word && (found = strstr(found, word)); found++)
        if ((found == place || found[-1] == '/') && strchr(",/", found[strlen(word)]))
            return true;
    return false;
}

/* The last that fits stands. One of `sigma` and `yara` is NULL. Returns -1 if the user gave none. */
static int find_weight(const struct rule_set *rule_set, const char *place, const struct sigma_rule *sigma,
                       const char *yara)
{
    for (size_t i = rule_set->weights.count; i-- > 0;) {
        char *word;
        long weight = strtol(rule_set->weights.items[i], &word, 10);

        word += strspn(word, " ");
        if (names_place(word, place) || (sigma ? sigma_rule_is_called(sigma, word) : text_fits(yara, word)))
            return (int)weight;
    }
    return -1;
}

static void settle_sigma(struct rule_set *rule_set)
{
    sigma_load(&rule_set->sigma, sigma_files_summarise(rule_set->sigma_files));
    for (size_t i = 0; i < rule_set->sigma.count; i++) {
        struct sigma_rule *rule = &rule_set->sigma.rules[i];

        for (size_t word = 0; word < rule_set->silenced.count; word++)
            rule->silenced |= sigma_rule_is_called(rule, rule_set->silenced.items[word]);
        rule->weight = find_weight(rule_set, rule->place, rule, NULL);
        if (!rule->silenced)
            check_level(rule_set, rule->title, rule->level);
        if (sigma_rule_is_broken(rule) && !rule->silenced)
            note_skipped(rule_set, "a Sigma rule",
                         arena_printf(rule_set->arena, "%s%s %s", rule->place,
                                      rule->kind == RULE_BAD_YAML ? "," : ":", rule->problem));
    }
}

bool rule_set_read(struct rule_set *rule_set, struct cursor plan, struct error *error)
{
    struct loading loading = {.rule_set = rule_set};

    rule_set->arena = arena_make();
    rule_set->well_known = json_object_new_object();
    for (const char *entry; plan.left && (entry = (const char *)cursor_take(
                                              &plan, strnlen((const char *)plan.data, plan.left) + 1));)
        take_entry(&loading, (enum plan_entry) * entry, arena_text(rule_set->arena, entry + 1));
    rule_set->yara = yara_read(loading.yara_files, loading.cache);
    rule_set->sigma_files = sigma_files_read(rule_set->arena, loading.sigma_files, loading.cache);
    return (rule_set->magic = type_load(error));
}

bool rule_set_compile(struct rule_set *rule_set, struct error *error)
{
    struct strings problems = {0};
    bool ok = yara_compile(rule_set->yara, &problems, error);

    settle_sigma(rule_set);
    for (size_t i = 0; i < problems.count; i++)
        note_skipped(rule_set, "a YARA file", problems.items[i]);
    if (ok)
        yara_each_level(rule_set->yara, check_yara_level, rule_set);
    strings_free(&problems);
    return ok;
}

void rule_set_free(struct rule_set *rule_set)
{
    if (rule_set->yara)
        yara_free(rule_set->yara);
    if (rule_set->magic)
        magic_close(rule_set->magic);
    sigma_free(&rule_set->sigma);
    sigma_files_close(rule_set->sigma_files);

    json_object_put(rule_set->well_known);
    strings_free(&rule_set->silenced);
    strings_free(&rule_set->weights);
    strings_free(&rule_set->extractors);
    strings_free(&rule_set->suricata);
    strings_free(&rule_set->skipped);
    strings_free(&rule_set->mistakes);
    strings_free(&rule_set->errors);
    arena_free(rule_set->arena);
}

bool rule_set_silences(const struct rule_set *rule_set, const char *yara_rule)
{
    for (size_t i = 0; i < rule_set->silenced.count; i++)
        if (text_fits(yara_rule, rule_set->silenced.items[i]))
            return true;
    return false;
}

int rule_set_weigh(const struct rule_set *rule_set, const struct finding *match)
{
    int weight = find_weight(rule_set, match->file, NULL, match->title);

    return weight < 0 ? FULL_WEIGHT : weight;
}

int rule_set_weigh_alert(const struct rule_set *rule_set, const char *number, const char *message)
{
    int weight = -1;

    FOR_EACH_WORD (name, number, message, "suricata") {
        if (rule_set_silences(rule_set, name))
            return -1;
        weight = weight < 0 ? find_weight(rule_set, "", NULL, name) : weight;
    }
    return weight < 0 ? FULL_WEIGHT : weight;
}

struct digest rule_set_digest(const struct rule_set *rule_set)
{
    struct buffer all = {0};

    buffer_printf(&all, "%s %s %s", yara_digest(rule_set->yara).hex, buffer_text(&rule_set->sigma.digests),
                  json_compact(rule_set->well_known));
    for (size_t i = 0; i < rule_set->silenced.count; i++)
        buffer_printf(&all, "\n%s", rule_set->silenced.items[i]);
    for (size_t i = 0; i < rule_set->weights.count; i++)
        buffer_printf(&all, "\n%s", rule_set->weights.items[i]);
    for (size_t i = 0; i < rule_set->extractors.count; i++)
        buffer_printf(&all, "\n%s", basename(rule_set->extractors.items[i]));
    for (size_t i = 0; i < rule_set->suricata.count; i++)
        buffer_printf(&all, "\n%s", rule_set->suricata.items[i]);

    struct digest digest = digest_of_text(buffer_text(&all));

    buffer_free(&all);
    return digest;
}
