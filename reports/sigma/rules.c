#include "reports/sigma/rules.h"

#include <ctype.h>
#include <string.h>

#include "common/stored/digest.h"
#include "common/text.h"
#include "reports/judgement/levels.h"
#include "reports/sigma/correlation.h"
#include "reports/sigma/yaml.h"

/* Takes over `place`. */
static struct sigma_rule *add_rule(struct sigma *sigma, char *place, json_object *document)
{
    const char *const keys[] = {"id", "name", "title"};

    sigma->rules = array_grow(sigma->rules, sigma->count, sizeof *sigma->rules);

    struct sigma_rule *rule = &sigma->rules[sigma->count++];

    *rule = (struct sigma_rule){.document = json_object_get(document),
                                .place = place,
                                .id = "",
                                .product = json_text(json_member(document, "logsource"), "product")};
    for (size_t i = 0; !*rule->id && i < COUNT_OF(keys); i++)
        rule->id = json_text(document, keys[i]);
    return rule;
}

static void set_aside(struct sigma_rule *rule, const char *reason, bool broken)
{
    rule->problem = xstrdup(reason);
    rule->broken = broken;
}

static void compile(struct sigma_rule *rule)
{
    json_object *document = rule->document;
    struct error error;

    if (json_member(document, "filter") || json_member(document, "action"))
        set_aside(rule, "filters and collections are not supported; put the condition in the rule", false);
    else if (!*json_text(document, "title"))
        set_aside(rule, "it has no title", true);
    else if (json_member(document, "correlation"))
        return;
    else if (!json_member(document, "logsource"))
        set_aside(rule, "it has no logsource", true);
    else if (!source_find(json_member(document, "logsource"), &rule->source, &error))
        set_aside(rule, error.message, false);
    else if (!(rule->detection = detection_compile(rule->source, json_member(document, "detection"), &error)))
        set_aside(rule, error.message,
                  !text_fits_any(error.message, "*not*recorded *not*supported* *has*no*field*"));
}

/* "Level:" is "level:", unless the rule has both. */
static void lower_keys(json_object *document)
{
    struct strings keys = {0};

    if (!json_object_is_type(document, json_type_object))
        return;
    json_object_object_foreach (document, key, unused) {
        (void)unused;
        strings_add(&keys, "%s", key);
    }
    for (size_t i = 0; i < keys.count; i++) {
        json_object *value = json_member(document, keys.items[i]);

        text_lower(keys.items[i]);
        if (value && !json_member(document, keys.items[i]))
            json_set(document, keys.items[i], json_object_get(value));
    }
    strings_free(&keys);
}

void sigma_add_text(struct sigma *sigma, const char *path, struct buffer *text)
{
    json_object *documents = json_object_new_array();
    struct error error = {.message = "it is empty"};

    text_tidy_typed(text);
    buffer_add_text(&sigma->digests, digest_of_text(buffer_text(text)).hex);

    bool ok = yaml_read(buffer_cursor(text), documents, &error) && json_count(documents);

    for (size_t i = 0; i < json_count(documents); i++) {
        json_object *entry = json_at(documents, i);

        lower_keys(json_member(entry, "value"));
        compile(add_rule(sigma, xasprintf("%s, line %ld", path, json_int(entry, "line")),
                         json_member(entry, "value")));
    }
    if (!ok)
        sigma_add_unreadable(sigma, path, error.message);
    json_object_put(documents);
}

void sigma_add_unreadable(struct sigma *sigma, const char *path, const char *reason)
{
    set_aside(add_rule(sigma, xstrdup(path), NULL), reason, true);
}

/* Returns the place of each rule that stands, by its id and by its name. A title alone replaces nothing. */
static json_object *index_rules(struct sigma *sigma)
{
    json_object *places = json_object_new_object();

    for (size_t i = sigma->count; i-- > 0;) {
        struct sigma_rule *rule = &sigma->rules[i];
        const char *id = json_text(rule->document, "id"), *name = json_text(rule->document, "name");

        if (rule->problem)
            continue;
        if (*id && json_member(places, id))
            rule->problem =
                xasprintf("%s has the same id, and replaces it", sigma->rules[json_int(places, id)].place);
        else if (*id)
            json_set_int(places, id, (int64_t)i);
        if (*name && !json_member(places, name))
            json_set_int(places, name, *id ? json_int(places, id) : (int64_t)i);
    }
    return places;
}

/* A correlation is compiled once its parts are, so those in a ring never are. */
void sigma_link(struct sigma *sigma)
{
    json_object *places = index_rules(sigma);
    struct error error;

    for (bool progress = true; progress;) {
        progress = false;
        for (struct sigma_rule *rule = sigma->rules; rule && rule < sigma->rules + sigma->count; rule++)
            if (!rule->problem && !rule->detection && !rule->correlation)
                progress |= (rule->correlation = correlation_compile(sigma, rule, places, &error)) != NULL;
    }
    for (struct sigma_rule *rule = sigma->rules; rule && rule < sigma->rules + sigma->count; rule++)
        if (!rule->problem && !rule->detection && !rule->correlation &&
            !correlation_compile(sigma, rule, places, &error))
            set_aside(rule, error.message, !strstr(error.message, "not supported"));
    json_object_put(places);
}

void sigma_free(struct sigma *sigma)
{
    for (size_t i = 0; i < sigma->count; i++) {
        struct sigma_rule *rule = &sigma->rules[i];

        detection_free(rule->detection);
        correlation_free(rule->correlation);
        json_object_put(rule->document);
        free(rule->problem);
        free(rule->place);
    }
    free(sigma->rules);
    buffer_free(&sigma->digests);
}

bool sigma_rule_is_called(const struct sigma_rule *rule, const char *word)
{
    return (text_starts_with(rule->place, word) && strchr(",", rule->place[strlen(word)])) ||
           text_fits(rule->id, word) || text_fits(json_text(rule->document, "name"), word) ||
           text_fits(json_text(rule->document, "title"), word);
}

/* After "attack." comes a technique, a tactic, or the number of a group or a program. */
static void take_tag(const char *tag, json_object *techniques, json_object *tactics)
{
    if (!text_fits(tag, "attack.*"))
        return;

    char *name = xstrdup(tag + strlen("attack."));
    bool numbered = strpbrk(name, "0123456789");

    for (char *letter = name; *letter; letter++)
        *letter = (char)(numbered         ? toupper((unsigned char)*letter)
                         : *letter == '_' ? '-'
                                          : tolower((unsigned char)*letter));
    if (!numbered || (*name == 'T' && isdigit((unsigned char)name[1])))
        json_include_text(numbered ? techniques : tactics, name);
    free(name);
}

static void put_trimmed(json_object *object, const char *key, json_object *given)
{
    struct buffer text = {0};

    for (size_t i = 0; i < one_or_many_count(given); i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", json_as_text(one_or_many_at(given, i)));
    while (text.length && isspace(text.data[text.length - 1]))
        text.length--;
    json_set(object, key, json_bytes(text.data, text.length));
    buffer_free(&text);
}

json_object *sigma_rule_describe(const struct sigma_rule *rule)
{
    json_object *object = json_object_new_object(), *tags = json_member(rule->document, "tags");

    json_set_bytes(object, "id", rule->id);
    for (const char *const *key = (const char *[]){"name", "title", "description", "author", NULL}; *key;
         key++)
        put_trimmed(object, *key, json_member(rule->document, *key));
    json_set_text(object, "level", level_name(json_text(rule->document, "level")));

    json_object *techniques = json_set(object, "attack", json_object_new_array());
    json_object *tactics = json_set(object, "tactics", json_object_new_array());

    for (size_t i = 0; i < one_or_many_count(tags); i++)
        take_tag(json_as_text(one_or_many_at(tags, i)), techniques, tactics);
    return object;
}
