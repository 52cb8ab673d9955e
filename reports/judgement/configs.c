/* Has extractors read a sample's configuration out of what a YARA rule matched. */
#include <string.h>

#include "common/limits.h"
#include "reports/judgement/judgement.h"

#define ERROR_BYTES 300

static const char *named_extractor(const struct finding *match)
{
    for (size_t i = 0; i < list_count(match->meta); i += 2)
        if (text_fits(list_text(match->meta, i), "extractor"))
            return list_text(match->meta, i + 1);
    return "";
}

/* As in CAPE, an extractor's file is named after a family or a rule. */
static const char *find_extractor(const struct rule_set *rule_set, const struct finding *match)
{
    FOR_EACH_WORD (name, named_extractor(match), match->family ?: "", match->title) {
        for (size_t i = 0; *name && i < rule_set->extractors.count; i++) {
            const char *entry = rule_set->extractors.items[i], *file = basename(strchr(entry, '\n') ?: entry);

            file += *file == '\n';
            if (strncasecmp(file, name, strlen(name)) == 0 && text_is(file + strlen(name), ".py"))
                return entry;
        }
    }
    return NULL;
}

static bool is_known(const struct model *model, json_object *values)
{
    FOR_EACH (const struct config, config, model->configs)
        if (json_object_equal(config->values, values))
            return true;
    return false;
}

static void extract(struct model *model, const char *extractor, const struct finding *match)
{
    struct arena *arena = model->arena;
    json_object *answer = model->evidence->extract(extractor, match->source),
                *values = json_member(answer, "config");
    const char *name = arena_bytes(arena, strchr(extractor, '\n') + 1), *error = json_text(answer, "error");

    if (!answer || *error)
        list_include(arena, &model->failed_extractions,
                     arena_printf(arena, "The extractor %s failed: %.*s.", name,
                                  answer ? (int)text_prefix_length(error, ERROR_BYTES) : ERROR_BYTES,
                                  answer ? error : "its answer is no JSON object"),
                     LIMIT_REPORT_EVIDENCE);
    else if (json_object_is_type(values, json_type_object) && json_object_object_length(values) &&
             !is_known(model, values))
        list_add(arena, &model->configs,
                 NEW(arena, struct config, match->family ?: match->title, name, match->target, match->where,
                     json_object_get(values)));
    json_object_put(answer);
}

void configs_extract(struct model *model, const struct rule_set *rule_set)
{
    GHashTable *tried = NULL;
    size_t count = 0;

    FOR_EACH (const struct finding, match, model->evidence->extract ? model->yara : NULL) {
        const char *extractor = match->source ? find_extractor(rule_set, match) : NULL;

        if (extractor &&
            !map_tally(model->arena, &tried, arena_printf(model->arena, "%s %s", extractor, match->source)) &&
            count++ < LIMIT_EXTRACTIONS)
            extract(model, extractor, match);
    }
    model_note_omitted(model, count - MIN(count, LIMIT_EXTRACTIONS), "extractions not tried");
}
