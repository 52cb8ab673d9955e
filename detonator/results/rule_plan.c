#include "detonator/results/rule_plan.h"

#include <string.h>
#include <unistd.h>

#include "common/io.h"
#include "common/layout.h"
#include "common/text.h"

#define WELL_KNOWN_FILE "well-known.txt"

void rule_plan_add(struct buffer *plan, enum plan_entry kind, const char *value)
{
    buffer_printf(plan, "%c%s", kind, value);
    buffer_add(plan, "", 1);
}

bool rule_plan_is_yara(const char *path)
{
    return text_fits_any(path, "*.yar *.yara");
}

static bool has_entry(const struct buffer *plan, enum plan_entry kind, const char *value)
{
    for (const char *entry = buffer_text(plan); entry < buffer_text(plan) + plan->length;
         entry += strlen(entry) + 1)
        if (*entry == (char)kind && strcmp(entry + 1, value) == 0)
            return true;
    return false;
}

/* A file that was named is taken whatever it is called. A folder may hold other things, such as .git and
 * .github. */
static bool add_files(struct buffer *plan, enum plan_entry kind, const char *path, struct error *error)
{
    struct strings found = {0};
    bool ok = list_files(path, &found, error), any = false;

    for (size_t i = 0; ok && i < found.count; i++) {
        const char *file = found.items[i], *below = file + strlen(path) - text_ends_with(path, "/");
        bool fits = kind == PLAN_YARA ? rule_plan_is_yara(file) : text_fits_any(file, "*.yml *.yaml");

        if (*below && (!fits || strstr(below, "/.")))
            continue;
        any = true;
        if (!has_entry(plan, kind, file))
            rule_plan_add(plan, kind, file);
    }
    strings_free(&found);
    return ok && (any || error_set(error, "%s holds no %s file", path,
                                   kind == PLAN_YARA ? ".yar or .yara" : ".yml or .yaml"));
}

static bool add_chosen(struct buffer *plan, enum plan_entry kind, const struct strings *paths,
                       struct error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (!add_files(plan, kind, paths->items[i], error)) {
            error->refused = true;
            return false;
        }
    }
    return true;
}

bool rule_plan_make(const struct rule_choice *choice, struct buffer *plan, struct error *error)
{
    char *built_in = layout_data("rules"), *shipped = layout_data("rules/" WELL_KNOWN_FILE);
    char *own = xasprintf("%s/" WELL_KNOWN_FILE, choice->home), *cache = xasprintf("%s/cache", choice->home);

    rule_plan_add(plan, PLAN_CACHE, cache);
    rule_plan_add(plan, PLAN_WELL_KNOWN, shipped);
    if (access(own, F_OK) == 0)
        rule_plan_add(plan, PLAN_WELL_KNOWN, own);
    for (size_t i = 0; i < choice->silence->count; i++)
        rule_plan_add(plan, PLAN_SILENCE, choice->silence->items[i]);

    bool ok = add_files(plan, PLAN_YARA, built_in, error) && add_files(plan, PLAN_SIGMA, built_in, error) &&
              add_chosen(plan, PLAN_YARA, choice->yara, error) &&
              add_chosen(plan, PLAN_SIGMA, choice->sigma, error);

    for (size_t i = 0; ok && i < choice->well_known->count; i++) {
        rule_plan_add(plan, PLAN_WELL_KNOWN, choice->well_known->items[i]);
        ok = access(choice->well_known->items[i], R_OK) == 0 ||
             error_refuse(error, "cannot read %s", choice->well_known->items[i]);
    }
    free(cache);
    free(own);
    free(shipped);
    free(built_in);
    return ok;
}
