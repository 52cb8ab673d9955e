#include "detonator/results/rule_plan.h"

#include <string.h>
#include <unistd.h>

#include "common/io.h"
#include "common/layout.h"
#include "common/text.h"

#define WELL_KNOWN_FILE "well-known.txt"
#define MOST_WEIGHT 2

void rule_plan_add(struct buffer *plan, enum plan_entry kind, const char *value)
{
    buffer_add(plan, &(char){(char)kind}, 1);
    buffer_add(plan, value, strlen(value) + 1);
}

bool rule_plan_is_yara(const char *path)
{
    return text_fits_any(path, "*.yar *.yara");
}

const char *rule_plan_next(const struct buffer *plan, const char *entry)
{
    entry = entry ? entry + strlen(entry) + 1 : buffer_text(plan);
    return entry < buffer_text(plan) + plan->length ? entry : NULL;
}

void rule_plan_remove(struct buffer *plan, const char *value)
{
    struct buffer rest = {0};

    for (const char *entry = NULL; (entry = rule_plan_next(plan, entry));)
        if (strcmp(entry + 1, value) != 0)
            buffer_add(&rest, entry, strlen(entry) + 1);
    buffer_free(plan);
    *plan = rest;
}

static bool has_entry(const struct buffer *plan, size_t length, enum plan_entry kind, const char *value)
{
    for (const char *entry = NULL;
         (entry = rule_plan_next(plan, entry)) && entry < buffer_text(plan) + length;)
        if (*entry == (char)kind && strcmp(entry + 1, value) == 0)
            return true;
    return false;
}

bool rule_plan_has(const struct buffer *plan, enum plan_entry kind, const char *value)
{
    return has_entry(plan, plan->length, kind, value);
}

/* Beside its rules, SigmaHQ's repository has tests, retired rules and other YAML. */
static bool is_root_of_sigma_hq(const char *path)
{
    char *rules = xasprintf("%s/rules", path), *more = xasprintf("%s/rules-emerging-threats", path);
    bool is_root = access(rules, F_OK) == 0 && access(more, F_OK) == 0;

    free(more);
    free(rules);
    return is_root;
}

/* A named file is taken whatever its extension. A folder may hold other things, such as .git. */
bool rule_plan_add_files(struct buffer *plan, enum plan_entry kind, const char *path, bool may_be_empty,
                         struct error *error)
{
    const char *wanted = kind == PLAN_YARA           ? "*.yar *.yara"
                         : kind == PLAN_SURICATA     ? "*.rules"
                         : is_root_of_sigma_hq(path) ? "/rules/*.yml /rules-*/*.yml"
                                                     : "*.yml *.yaml";
    struct strings found = {0};
    bool ok = list_files(path, &found, error), any = may_be_empty;
    size_t earlier = plan->length; /* one listing has no repeats */

    for (size_t i = 0; ok && i < found.count; i++) {
        const char *file = found.items[i], *below = file + strlen(path) - text_ends_with(path, "/");

        if (*below && (!text_fits_any(below, wanted) || strstr(below, "/.")))
            continue;
        any = true;
        if (!has_entry(plan, earlier, kind, file))
            rule_plan_add(plan, kind, file);
    }
    strings_free(&found);
    return ok && (any || error_set(error, "%s holds no %s file", path,
                                   kind == PLAN_YARA    ? ".yar or .yara"
                                   : kind == PLAN_SIGMA ? ".yml or .yaml"
                                                        : ".rules"));
}

static bool add_chosen(struct buffer *plan, enum plan_entry kind, const struct strings *paths,
                       bool may_be_empty, struct error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (!rule_plan_add_files(plan, kind, paths->items[i], may_be_empty, error)) {
            error->code = ERROR_REFUSED;
            return false;
        }
    }
    return true;
}

static bool add_folder(struct buffer *plan, const char *path, bool may_be_empty, struct error *error)
{
    return rule_plan_add_files(plan, PLAN_YARA, path, may_be_empty, error) &&
           rule_plan_add_files(plan, PLAN_SIGMA, path, may_be_empty, error);
}

void rule_plan_add_well_known(const struct rule_choice *choice, struct buffer *plan)
{
    char *shipped = layout_data("rules/" WELL_KNOWN_FILE),
         *own = xasprintf("%s/" WELL_KNOWN_FILE, choice->home);

    rule_plan_add(plan, PLAN_WELL_KNOWN, shipped);
    if (access(own, F_OK) == 0)
        rule_plan_add(plan, PLAN_WELL_KNOWN, own);
    for (size_t i = 0; i < choice->well_known->count; i++)
        rule_plan_add(plan, PLAN_WELL_KNOWN, choice->well_known->items[i]);
    free(own);
    free(shipped);
}

/* Commas may part several rules, or stand in one's title, so it is taken both ways. */
static void add_silence(struct buffer *plan, const char *text)
{
    struct strings parts = {0};

    rule_plan_add(plan, PLAN_SILENCE, text);
    strings_split(&parts, strchr(text, ',') ? text : "", ",");
    for (size_t i = 0; i < parts.count; i++) {
        struct cursor word = cursor_trim((struct cursor){(uint8_t *)parts.items[i], strlen(parts.items[i])});
        char *trimmed = xasprintf("%.*s", (int)word.left, word.data), *bare = text_unquote(trimmed);

        if (*bare)
            rule_plan_add(plan, PLAN_SILENCE, bare);
        free(bare);
        free(trimmed);
    }
    strings_free(&parts);
}

/* A folder is named as its rules' paths have it, which is without a last slash. */
static bool add_weight(struct buffer *plan, const char *text, struct error *error)
{
    const char *sign = strrchr(text, '=');
    char *end = "";
    double weight = sign ? strtod(sign + 1, &end) : -1;
    struct cursor rules =
        cursor_trim((struct cursor){(const uint8_t *)text, sign ? (size_t)(sign - text) : 0});

    if (!rules.left || end == sign + 1 || *end || !(weight >= 0 && weight <= MOST_WEIGHT))
        return error_refuse(error, "weight is \"%s\", but must be RULES=NUMBER, with a number from 0 to %d",
                            text, MOST_WEIGHT);

    char *entry = xasprintf("%.0f %.*s", weight * 100,
                            (int)(rules.left - (rules.data[rules.left - 1] == '/')), rules.data);

    rule_plan_add(plan, PLAN_WEIGHT, entry);
    free(entry);
    return true;
}

/* A single file stands for itself, but may import its neighbours. */
static bool add_extractors(struct buffer *plan, const char *given, struct error *error)
{
    char *path = realpath(given, NULL);
    struct strings found = {0};
    bool ok = (path || error_system(error, "cannot read %s", given)) && list_files(path, &found, error);

    for (size_t i = 0; ok && i < found.count; i++) {
        const char *file = found.items[i];
        int root = (int)(text_is(file, path) ? strrchr(file, '/') - file : (ptrdiff_t)strlen(path));
        char *entry = xasprintf("%.*s\n%s", root, file, file + root + 1);

        if (text_ends_with(file, ".py") && !strstr(file + root, "/.") && !strchr(file, '\n'))
            rule_plan_add(plan, PLAN_EXTRACTOR, entry);
        free(entry);
    }
    strings_free(&found);
    free(path);
    error->code = ok ? error->code : ERROR_REFUSED;
    return ok;
}

/* The user's come first, so that they replace ours. */
static bool add_plug_ins(const struct rule_choice *choice, struct buffer *plan, struct error *error)
{
    char *built_in = layout_data(EXTRACTORS), *kept = xasprintf("%s/" EXTRACTORS, choice->home);
    bool ok = true;

    for (size_t i = 0; ok && i < choice->extractors->count; i++)
        ok = add_extractors(plan, choice->extractors->items[i], error);
    ok = ok && (access(kept, F_OK) < 0 || add_extractors(plan, kept, error)) &&
         add_extractors(plan, built_in, error);
    free(kept);
    free(built_in);
    return ok;
}

char *rule_plan_find_suricata(struct error *error)
{
    struct strings folders = {0};
    char *found = NULL;

    strings_split(&folders, getenv("PATH") ?: "/usr/bin", ":");
    for (size_t i = 0; !found && i < folders.count; i++) {
        char *path = xasprintf("%s/suricata", folders.items[i]);

        found = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
        free(path);
    }
    strings_free(&folders);
    if (!found)
        error_refuse(error, "there are rules for Suricata, and it is not on the PATH; see docs/suricata.md");
    return found;
}

bool rule_plan_make(const struct rule_choice *choice, struct buffer *plan, struct error *error)
{
    char *built_in = layout_data("rules"), *cache = xasprintf("%s/cache", choice->home);
    char *kept = xasprintf("%s/%s", choice->home, choice->kept);

    rule_plan_add(plan, PLAN_CACHE, cache);
    rule_plan_add_well_known(choice, plan);
    for (size_t i = 0; i < choice->silence->count; i++)
        add_silence(plan, choice->silence->items[i]);

    bool ok = add_folder(plan, built_in, false, error) &&
              (access(kept, F_OK) < 0 || add_folder(plan, kept, true, error)) &&
              add_chosen(plan, PLAN_YARA, choice->yara, choice->may_be_empty, error) &&
              add_chosen(plan, PLAN_SIGMA, choice->sigma, choice->may_be_empty, error) &&
              add_chosen(plan, PLAN_SURICATA, choice->suricata, choice->may_be_empty, error) &&
              add_plug_ins(choice, plan, error);
    char *suricata = NULL;

    ok = ok && (!choice->suricata->count || (suricata = rule_plan_find_suricata(error)));
    free(suricata);
    for (size_t i = 0; ok && i < choice->weights->count; i++)
        ok = add_weight(plan, choice->weights->items[i], error);
    for (size_t i = 0; ok && !choice->may_be_empty && i < choice->well_known->count; i++)
        ok = access(choice->well_known->items[i], R_OK) == 0 ||
             error_refuse(error, "cannot read %s", choice->well_known->items[i]);
    free(kept);
    free(cache);
    free(built_in);
    return ok;
}
