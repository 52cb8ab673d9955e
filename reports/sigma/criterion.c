#include "reports/sigma/criterion.h"

#include <string.h>

#include "reports/sigma/index.h"
#include "reports/sigma/value.h"

struct criterion {
    enum field field;
    char *name, *blindness;
    unsigned modifiers;
    struct value **values; /* NULL stands for null */
    size_t count;
};

static bool parse_modifiers(char *names, unsigned *modifiers, struct error *error)
{
    for (const char *name; (name = strsep(&names, "|"));) {
        if (!value_modifier(name))
            return error_with_code(error, ERROR_UNSUPPORTED, "the modifier \"%s\" is not supported", name);
        *modifiers |= value_modifier(name);
    }
    return true;
}

static bool add_value(struct criterion *criterion, enum source source, json_object *given,
                      struct error *error)
{
    enum field other = FIELD_UNRECORDED;
    struct value *value = NULL;

    if (given && !json_object_is_type(given, json_type_string))
        return error_set(error, "a value of %s is not a text", criterion->name);
    if (criterion->modifiers & MODIFIER_FIELDREF && !source_find_field(source, json_as_text(given), &other))
        return error_with_code(error, ERROR_UNSUPPORTED, "%s has no field %s", source_name(source),
                               json_as_text(given));
    if (given && !(value = value_compile(json_as_text(given), criterion->modifiers, other, error)))
        return false;
    criterion->values = array_grow(criterion->values, criterion->count, sizeof(struct value *));
    criterion->values[criterion->count++] = value;
    return true;
}

static bool add_values(struct criterion *criterion, enum source source, json_object *values,
                       struct error *error)
{
    bool possible = criterion->modifiers != 0;

    for (size_t i = 0; i < one_or_many_count(values); i++) {
        if (!add_value(criterion, source, one_or_many_at(values, i), error))
            return false;
        possible |= source_may_have(criterion->field, json_as_text(one_or_many_at(values, i)));
    }
    if (criterion->count && !possible)
        criterion->blindness =
            xasprintf("%s %s is not recorded", criterion->name, json_as_text(one_or_many_at(values, 0)));
    return criterion->count || error_set(error, "%s has no values", criterion->name);
}

struct criterion *criterion_compile(enum source source, const char *key, json_object *values,
                                    struct error *error)
{
    struct criterion *criterion = xcalloc(1, sizeof *criterion);
    char *copy = xstrdup(key), *modifiers = copy;
    const char *name = strsep(&modifiers, "|");

    if (!*name)
        criterion->modifiers = MODIFIER_CONTAINS;
    else if (!source_find_field(source, name, &criterion->field))
        criterion->blindness = xasprintf("%s has no field %s", source_name(source), name);
    criterion->name = xstrdup(field_name(criterion->field) ?: name);
    if (!parse_modifiers(modifiers, &criterion->modifiers, error) ||
        !add_values(criterion, source, values, error)) {
        criterion_free(criterion);
        criterion = NULL;
    }
    free(copy);
    return criterion;
}

void criterion_free(struct criterion *criterion)
{
    for (size_t i = 0; i < criterion->count; i++)
        value_free(criterion->values[i]);
    free(criterion->values);
    free(criterion->blindness);
    free(criterion->name);
    free(criterion);
}

/* Keywords search the event's own fields and the command line. `at` follows the field's `first` text. */
static bool value_holds(enum field field, const struct value *value, const struct fact *fact,
                        const char *first, size_t at, bool *undecided)
{
    for (size_t i = 0; field == FIELD_KEYWORDS && i < fact->count; i++)
        if (fact->texts[i].field != FIELD_ARGC && value_fits(value, fact->texts[i].text, fact, undecided))
            return true;
    for (const char *text = first; text; text = fact_next(fact, field ?: FIELD_COMMAND_LINE, &at))
        if (value_fits(value, text, fact, undecided))
            return true;
    return false;
}

bool criterion_holds(const struct criterion *criterion, const struct fact *fact, bool *undecided)
{
    size_t at = 0;
    const char *first = fact_next(fact, criterion->field ?: FIELD_COMMAND_LINE, &at);
    bool all = criterion->modifiers & MODIFIER_ALL, holds = all, exists = first && criterion->field;

    for (size_t i = 0; i < criterion->count && holds == all; i++) {
        const struct value *value = criterion->values[i];

        holds = !value ? !exists
                : criterion->modifiers & MODIFIER_EXISTS
                    ? value_fits(value, exists ? "true" : "false", fact, undecided)
                    : value_holds(criterion->field, value, fact, first, at, undecided);
    }
    return criterion->modifiers & MODIFIER_NEQ ? !holds : holds;
}

const char *criterion_blindness(const struct criterion *criterion)
{
    return criterion->blindness;
}

/* Where all the values are needed, the most telling one is guard enough. */
size_t criterion_add_guards(const struct criterion *criterion, struct buffer *guards)
{
    bool all = criterion->modifiers & MODIFIER_ALL;
    size_t start = guards->length, worth = all ? 0 : SIZE_MAX;

    if (criterion->field == FIELD_KEYWORDS || criterion->modifiers & (MODIFIER_NEQ | MODIFIER_EXISTS))
        return 0;
    for (size_t i = 0; i < criterion->count; i++) {
        size_t before = guards->length,
               own = criterion->values[i] ? value_add_guards(criterion->values[i], criterion->field, guards)
                                          : 0;

        worth = all ? guards_keep_better(guards, start, before, worth, own) : MIN(worth, own);
    }
    return field_is_coarse(criterion->field) ? MIN(worth, 1) : worth;
}

void criterion_explain(const struct criterion *criterion, const struct fact *fact, struct strings *lines)
{
    json_object *texts = json_object_new_array();
    const char *text;

    for (size_t at = 0; (text = fact_next(fact, criterion->field ?: FIELD_COMMAND_LINE, &at));)
        json_append_text(texts, text);
    strings_add(lines, "        %s is %.200s", criterion->field ? criterion->name : "CommandLine",
                !json_count(texts) ? "absent"
                                   : json_compact(json_count(texts) > 1 ? texts : json_at(texts, 0)));
    json_object_put(texts);
}
