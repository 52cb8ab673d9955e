#include "reports/sigma/rules.h"

#include <string.h>

#include "reports/sigma/correlation.h"

static void read_summaries(struct sigma *sigma, struct cursor summaries)
{
    const char *at = (const char *)summaries.data, *end = at + summaries.left, *parts[SUMMARY_PARTS];

    while (at < end) {
        for (size_t i = 0; i < SUMMARY_PARTS; at += strlen(at) + 1)
            parts[i++] = at;
        buffer_add_text(&sigma->digests, parts[SUMMARY_DIGEST]);
        sigma->rules = array_grow(sigma->rules, sigma->count, sizeof *sigma->rules);
        sigma->rules[sigma->count++] =
            (struct sigma_rule){.place = parts[SUMMARY_PLACE],
                                .id = parts[*parts[SUMMARY_ID]     ? SUMMARY_ID
                                            : *parts[SUMMARY_NAME] ? SUMMARY_NAME
                                                                   : SUMMARY_TITLE],
                                .own_id = parts[SUMMARY_ID],
                                .name = parts[SUMMARY_NAME],
                                .title = parts[SUMMARY_TITLE],
                                .level = parts[SUMMARY_LEVEL],
                                .product = parts[SUMMARY_PRODUCT],
                                .problem = *parts[SUMMARY_PROBLEM] ? parts[SUMMARY_PROBLEM] : NULL,
                                .weight = -1,
                                .guards = parts[SUMMARY_GUARDS],
                                .json = parts[SUMMARY_JSON],
                                .kind = (enum rule_kind)parts[SUMMARY_KIND][0],
                                .source = (enum source)(*parts[SUMMARY_SOURCE] - '0')};
    }
}

/* Returns each rule that stands, by its id and by its name. A title alone replaces nothing. */
static GHashTable *find_standing(struct sigma *sigma)
{
    GHashTable *standing = NULL;

    for (size_t i = sigma->count; i-- > 0;) {
        struct sigma_rule *rule = &sigma->rules[i], *later = map_get(standing, rule->own_id);

        if (rule->problem)
            continue;
        if (later)
            rule->problem = arena_printf(sigma->arena, "%s has the same id, and replaces it", later->place);
        else if (*rule->own_id)
            map_set(sigma->arena, &standing, rule->own_id, rule);
        if (*rule->name && !map_has(standing, rule->name))
            map_set(sigma->arena, &standing, rule->name, later ?: rule);
    }
    return standing;
}

static bool is_waiting(const struct sigma_rule *rule)
{
    return rule->kind == RULE_CORRELATION && !rule->problem && !rule->correlation;
}

/* A correlation is compiled once its parts are, so those in a ring never are. */
static void link_correlations(struct sigma *sigma, GHashTable *standing)
{
    struct error error;

    for (bool progress = true; progress;) {
        progress = false;
        for (size_t i = 0; i < sigma->count; i++)
            progress |= is_waiting(&sigma->rules[i]) &&
                        correlation_compile(sigma->arena, &sigma->rules[i], standing, &error);
    }
    for (size_t i = 0; i < sigma->count; i++) {
        if (is_waiting(&sigma->rules[i]) &&
            !correlation_compile(sigma->arena, &sigma->rules[i], standing, &error)) {
            sigma->rules[i].problem = arena_text(sigma->arena, error.message);
            sigma->rules[i].kind = error.code == ERROR_UNSUPPORTED ? RULE_UNSUPPORTED : RULE_BROKEN;
        }
    }
}

void sigma_load(struct sigma *sigma, struct cursor summaries)
{
    sigma->arena = arena_make();
    sigma->index = index_make();
    read_summaries(sigma, summaries);
    link_correlations(sigma, find_standing(sigma));
    for (size_t i = 0; i < sigma->count; i++) {
        struct sigma_rule *rule = &sigma->rules[i];

        if (rule->kind != RULE_DETECTION || rule->problem)
            continue;
        sigma->is_read[rule->source] = true;
        index_add(sigma->index, rule->source, rule->guards, i);
        if (!*rule->guards)
            list_add(sigma->arena, &sigma->unguarded[rule->source], rule);
    }
}

void sigma_free(struct sigma *sigma)
{
    for (size_t i = 0; i < sigma->count; i++) {
        detection_free(sigma->rules[i].detection);
        json_object_put(sigma->rules[i].document);
    }
    free(sigma->rules);
    index_free(sigma->index);
    arena_free(sigma->arena);
    buffer_free(&sigma->digests);
}
