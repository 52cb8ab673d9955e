#include "detonator/results/rule_plan.h"

#include <string.h>
#include <unistd.h>

#include "common/io.h"
#include "common/layout.h"
#include "common/text.h"

#define WELL_KNOWN_FILE "well-known.txt"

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

/* A named file is taken whatever its extension. A folder may hold other things, such as .git. */
bool rule_plan_add_files(struct buffer *plan, enum plan_entry kind, const char *path, bool may_be_empty,
                         struct error *error)
{
    struct strings found = {0};
    bool ok = list_files(path, &found, error), any = may_be_empty;
    size_t earlier = plan->length; /* one listing has no repeats */

    for (size_t i = 0; ok && i < found.count; i++) {
        const char *file = found.items[i], *below = file + strlen(path) - text_ends_with(path, "/");
        bool fits = kind == PLAN_YARA ? rule_plan_is_yara(file)
                                      : text_fits_any(strrchr(file, '.') ?: "", ".yml .yaml");

        if (*below && (!fits || strstr(below, "/.")))
            continue;
        any = true;
        if (!has_entry(plan, earlier, kind, file))
            rule_plan_add(plan, kind, file);
    }
    strings_free(&found);
    return ok && (any || error_set(error, "%s holds no %s file", path,
                                   kind == PLAN_YARA ? ".yar or .yara" : ".yml or .yaml"));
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
              add_chosen(plan, PLAN_SIGMA, choice->sigma, choice->may_be_empty, error);

    for (size_t i = 0; ok && !choice->may_be_empty && i < choice->well_known->count; i++)
        ok = access(choice->well_known->items[i], R_OK) == 0 ||
             error_refuse(error, "cannot read %s", choice->well_known->items[i]);
    free(kept);
    free(cache);
    free(built_in);
    return ok;
}
