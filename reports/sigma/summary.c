#include "reports/sigma/summary.h"

#include <string.h>

#include "common/stored/digest.h"
#include "reports/sigma/detection.h"
#include "reports/sigma/yaml.h"

struct draft {
    const char *digest, *place;
    json_object *document;
    enum source source;
    struct buffer guards;
    struct error error;
};

static void add(struct buffer *summaries, const struct draft *draft, enum rule_kind kind)
{
    json_object *document = draft->document;
    const char *parts[SUMMARY_PARTS] = {draft->digest,
                                        draft->place,
                                        json_text(document, "id"),
                                        json_text(document, "name"),
                                        json_text(document, "title"),
                                        json_text(document, "level"),
                                        json_text(json_member(document, "logsource"), "product"),
                                        (char[]){(char)kind, '\0'},
                                        (char[]){(char)('0' + draft->source), '\0'},
                                        draft->error.message,
                                        buffer_text(&draft->guards),
                                        json_compact(document)};

    for (size_t i = 0; i < SUMMARY_PARTS; i++)
        buffer_add(summaries, parts[i], strlen(parts[i]) + 1);
}

static bool check(struct draft *draft, struct error *error)
{
    json_object *document = draft->document;

    if (json_member(document, "filter") || json_member(document, "action"))
        return error_with_code(error, ERROR_UNSUPPORTED,
                               "filters and collections are not supported; put the condition in the rule");
    if (!*json_text(document, "title"))
        return error_set(error, "it has no title");
    if (json_member(document, "correlation"))
        return true;
    if (!json_member(document, "logsource"))
        return error_set(error, "it has no logsource");

    struct detection *detection =
        source_find(json_member(document, "logsource"), &draft->source, error)
            ? detection_compile(draft->source, json_member(document, "detection"), error)
            : NULL;

    if (detection)
        detection_add_guards(detection, &draft->guards);
    detection_free(detection);
    return detection != NULL;
}

/* "Level:" is "level:", unless the rule has both. */
static json_object *lower_keys(json_object *given)
{
    json_object *document = json_object_new_object();

    if (!json_object_is_type(given, json_type_object))
        return document;
    json_object_object_foreach (given, key, value) {
        char *lower = g_ascii_strdown(key, -1);

        if (!json_member(document, lower))
            json_set(document, lower, json_object_get(json_member(given, lower) ?: value));
        free(lower);
    }
    return document;
}

static void add_document(struct buffer *summaries, const char *digest, char *place, json_object *given)
{
    struct draft draft = {.digest = digest, .place = place, .document = lower_keys(given)};

    if (check(&draft, &draft.error))
        add(summaries, &draft,
            json_member(draft.document, "correlation") ? RULE_CORRELATION : RULE_DETECTION);
    else
        add(summaries, &draft, draft.error.code == ERROR_UNSUPPORTED ? RULE_UNSUPPORTED : RULE_BROKEN);
    buffer_free(&draft.guards);
    json_object_put(draft.document);
    free(place);
}

void summary_add_file(struct buffer *summaries, const char *path, struct buffer *text)
{
    json_object *documents = json_object_new_array();
    struct draft failure = {.place = path, .error.message = "it is empty"};

    text_tidy_typed(text);

    struct digest digest = digest_of_text(buffer_text(text));
    bool is_yaml = yaml_read(buffer_cursor(text), documents, &failure.error);

    for (size_t i = 0; i < json_count(documents); i++)
        add_document(summaries, i ? "" : digest.hex,
                     xasprintf("%s, line %ld", path, json_int(json_at(documents, i), "line")),
                     json_member(json_at(documents, i), "value"));
    failure.digest = json_count(documents) ? "" : digest.hex;
    if (!is_yaml || !json_count(documents))
        add(summaries, &failure, is_yaml ? RULE_BROKEN : RULE_BAD_YAML);
    json_object_put(documents);
}

void summary_add_unreadable(struct buffer *summaries, const char *path, const char *reason)
{
    struct draft failure = {.digest = "", .place = path};

    error_set(&failure.error, "%s", reason);
    add(summaries, &failure, RULE_BROKEN);
}
