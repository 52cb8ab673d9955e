#include "reports/sigma/criterion.h"

#include <string.h>

#include "common/text.h"
#include "reports/sigma/value.h"

struct criterion {
    char *field, *blindness;
    unsigned modifiers;
    struct value **values; /* NULL stands for null */
    size_t count;
};

static bool parse_modifiers(char *names, unsigned *modifiers, struct error *error)
{
    for (const char *name; (name = strsep(&names, "|"));) {
        if (!value_modifier(name))
            return error_set(error, "the modifier \"%s\" is not supported", name);
        *modifiers |= value_modifier(name);
    }
    return true;
}

static bool add_value(struct criterion *criterion, enum source source, json_object *given,
                      struct error *error)
{
    if (given && !json_object_is_type(given, json_type_string))
        return error_set(error, "a value of %s is not a text", criterion->field);

    char *other = criterion->modifiers & MODIFIER_FIELDREF ? source_field(source, json_as_text(given)) : NULL;
    bool ok = other || !(criterion->modifiers & MODIFIER_FIELDREF) ||
              error_set(error, "%s has no field %s", source_name(source), json_as_text(given));

    criterion->values = array_grow(criterion->values, criterion->count, sizeof(struct value *));
    if (ok && given)
        ok = (criterion->values[criterion->count] =
                  value_compile(other ? other : json_as_text(given), criterion->modifiers, error));
    criterion->count++;
    free(other);
    return ok;
}

static bool add_values(struct criterion *criterion, enum source source, json_object *values,
                       struct error *error)
{
    bool possible = criterion->modifiers != 0;

    for (size_t i = 0; i < one_or_many_count(values); i++) {
        if (!add_value(criterion, source, one_or_many_at(values, i), error))
            return false;
        possible |= source_may_have(source, criterion->field, json_as_text(one_or_many_at(values, i)));
    }
    if (criterion->count && !possible)
        criterion->blindness =
            xasprintf("%s %s is not recorded", criterion->field, json_as_text(one_or_many_at(values, 0)));
    return criterion->count || error_set(error, "%s has no values", criterion->field);
}

struct criterion *criterion_compile(enum source source, const char *key, json_object *values,
                                    struct error *error)
{
    struct criterion *criterion = xcalloc(1, sizeof *criterion);
    char *copy = xstrdup(key), *modifiers = copy;
    const char *name = strsep(&modifiers, "|");
    bool ok = parse_modifiers(modifiers, &criterion->modifiers, error);

    criterion->field = source_field(source, name);
    if (!criterion->field) {
        criterion->field = xstrdup(name);
        criterion->blindness = *name ? xasprintf("%s has no field %s", source_name(source), name) : NULL;
    }
    if (!*name)
        criterion->modifiers |= MODIFIER_CONTAINS;
    if (!ok || !add_values(criterion, source, values, error)) {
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
    free(criterion->field);
    free(criterion);
}

static bool fits_any(const struct value *value, json_object *held, const struct fact *fact)
{
    for (size_t i = 0; held && i < one_or_many_count(held); i++)
        if (value_fits(value, json_as_text(one_or_many_at(held, i)), fact))
            return true;
    return false;
}

/* auditd's lines of arguments are searched as the command line is. */
static bool fits_any_field(const struct value *value, const struct fact *fact)
{
    json_object_object_foreach (fact->fields, name, held)
        if (strcmp(name, "argc") != 0 && fits_any(value, held, fact))
            return true;
    return fits_any(value, fact_get(fact, "CommandLine"), fact);
}

static bool value_holds(const struct criterion *criterion, const struct value *value, json_object *held,
                        const struct fact *fact)
{
    if (!value)
        return !held;
    if (criterion->modifiers & MODIFIER_EXISTS)
        return value_fits(value, held ? "true" : "false", fact);
    return *criterion->field ? fits_any(value, held, fact) : fits_any_field(value, fact);
}

bool criterion_holds(const struct criterion *criterion, const struct fact *fact)
{
    json_object *held = fact_get(fact, criterion->field);
    bool all = criterion->modifiers & MODIFIER_ALL, holds = all;

    for (size_t i = 0; i < criterion->count && holds == all; i++)
        holds = value_holds(criterion, criterion->values[i], held, fact);
    return criterion->modifiers & MODIFIER_NEQ ? !holds : holds;
}

const char *criterion_field(const struct criterion *criterion)
{
    return criterion->field;
}

const char *criterion_blindness(const struct criterion *criterion)
{
    return criterion->blindness;
}
