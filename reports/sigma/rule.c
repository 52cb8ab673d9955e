#include "reports/sigma/rule.h"

#include <ctype.h>
#include <string.h>

#include "reports/tables/tables.h"

/* Rules that are published for a SIEM all have a `status`. They expect an analyst to dismiss most matches. */
#define PUBLISHED_WEIGHT 70

bool sigma_rule_is_broken(const struct sigma_rule *rule)
{
    return rule->kind == RULE_BROKEN || rule->kind == RULE_BAD_YAML;
}

json_object *sigma_rule_document(struct sigma_rule *rule)
{
    if (!rule->document)
        rule->document = json_tokener_parse(rule->json);
    return rule->document;
}

/* It compiled when it was summarised. */
const struct detection *sigma_rule_detection(struct sigma_rule *rule)
{
    if (rule->kind == RULE_DETECTION && !rule->detection &&
        !(rule->detection = detection_compile(
              rule->source, json_member(sigma_rule_document(rule), "detection"), &(struct error){0})))
        abort();
    return rule->detection;
}

bool sigma_rule_is_called(const struct sigma_rule *rule, const char *word)
{
    struct strings former = {0};
    bool was_called = false;

    table_look_up_all(&former_titles_txt, rule->name, &former);
    for (size_t i = 0; i < former.count; i++)
        was_called |= text_fits(former.items[i], word);
    strings_free(&former);
    return was_called || (text_starts_with(rule->place, word) && strchr(",", rule->place[strlen(word)])) ||
           text_fits(rule->id, word) || text_fits(rule->name, word) || text_fits(rule->title, word);
}

/* After "attack." comes a technique, a tactic, or the number of a group or a program. */
static void take_tag(struct arena *arena, const char *tag, struct finding *finding)
{
    if (!text_fits(tag, "attack.*"))
        return;
    tag += strlen("attack.");
    if (!strpbrk(tag, "0123456789"))
        list_include(arena, &finding->tactics,
                     arena_take(arena, g_strdelimit(g_ascii_strdown(tag, -1), "_", '-')), SIZE_MAX);
    else if (tolower((unsigned char)*tag) == 't' && isdigit((unsigned char)tag[1]))
        list_include(arena, &finding->attack, arena_take(arena, g_ascii_strup(tag, -1)), SIZE_MAX);
}

static const char *join(struct arena *arena, json_object *document, const char *key)
{
    json_object *given = json_member(document, key);
    struct buffer text = {0};

    for (size_t i = 0; i < one_or_many_count(given); i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", json_as_text(one_or_many_at(given, i)));
    return arena_bytes(arena, arena_own(arena, g_strchomp(buffer_release(&text))));
}

struct finding *sigma_rule_describe(struct arena *arena, struct sigma_rule *rule)
{
    json_object *document = sigma_rule_document(rule), *tags = json_member(document, "tags");
    struct finding *finding =
        NEW(arena, struct finding, join(arena, document, "title"), join(arena, document, "description"),
            join(arena, document, "author"), level_read(rule->level),
            rule->weight >= 0                 ? rule->weight
            : json_member(document, "status") ? PUBLISHED_WEIGHT
                                              : FULL_WEIGHT,
            arena_bytes(arena, rule->id), .name = join(arena, document, "name"));

    for (size_t i = 0; i < one_or_many_count(tags); i++)
        take_tag(arena, json_as_text(one_or_many_at(tags, i)), finding);
    return finding;
}
