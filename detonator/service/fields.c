#include "detonator/service/fields.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"
#include "detonator/settings/values.h"

#define MOST_NAMES 64
#define NAME_BYTES 64

static char *normal_name(const char *given)
{
    static const char *const aliases[][2] = {{"tags", "tag"},
                                             {"arg", "args"},
                                             {"arguments", "args"},
                                             {"passwords", "password"},
                                             {"entries", "entry"}};
    struct buffer name = {0};

    given += strspn(given, " \t-");
    text_escape(&name, given, strnlen(given, NAME_BYTES));
    while (name.length && name.data[name.length - 1] == ' ')
        name.data[--name.length] = '\0';

    char *text = xstrdup(buffer_text(&name));

    buffer_free(&name);
    text_lower(text);
    for (char *mark; (mark = strpbrk(text, "_ "));)
        *mark = '-';
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcmp(text, aliases[i][0]) == 0) {
            free(text);
            return xstrdup(aliases[i][1]);
        }
    }
    return text;
}

/* Returns NULL with the reason. */
static json_object *values_of(json_object *fields, const char *given, struct error *error)
{
    char *name = normal_name(given);
    json_object *values = json_member(fields, name);

    if (!values && json_object_object_length(fields) < MOST_NAMES)
        values = json_set_array(fields, name);
    if (!values || json_count(values) == LIMIT_FIELD_VALUES) {
        error_refuse(error, "there are too many fields");
        values = NULL;
    }
    free(name);
    return values;
}

bool fields_add(json_object *fields, const char *name, const void *bytes, size_t length, struct error *error)
{
    json_object *values = values_of(fields, name, error);

    if (values && memchr(bytes, '\0', length))
        return error_refuse(error, "the field %.64s holds a NUL byte", name);
    return values && json_append(values, json_bytes(bytes, length));
}

bool fields_add_none(json_object *fields, const char *name, struct error *error)
{
    return values_of(fields, name, error);
}

static bool add_scalar(json_object *fields, const char *name, const char *key, json_object *value,
                       struct error *error)
{
    if (!value || json_object_is_type(value, json_type_array) || json_object_is_type(value, json_type_object))
        return error_refuse(error, "%.64s must be a text, a number or a list of those", name);

    const char *text = json_object_get_string(value);
    struct buffer whole = {0};

    buffer_printf(&whole, "%s%s", key ? key : "", key ? "=" : "");
    buffer_add(&whole, text,
               json_object_is_type(value, json_type_string) ? (size_t)json_object_get_string_len(value)
                                                            : strlen(text));

    bool ok = fields_add(fields, name, buffer_text(&whole), whole.length, error);

    buffer_free(&whole);
    return ok;
}

/* An empty list is kept, since it takes away what a re-run would inherit. */
static bool add_member(json_object *fields, const char *name, json_object *value, struct error *error)
{
    bool ok = true;

    if (json_object_is_type(value, json_type_object) && text_fits_any(name, "options env")) {
        json_object_object_foreach (value, key, inner)
            ok = ok && (text_fits(name, "env") ? add_scalar(fields, name, key, inner, error)
                                               : add_member(fields, key, inner, error));
        return ok;
    }
    if (!json_object_is_type(value, json_type_array))
        return !value || add_scalar(fields, name, NULL, value, error);
    ok = fields_add_none(fields, name, error);
    for (size_t i = 0; ok && i < json_count(value); i++)
        ok = add_scalar(fields, name, NULL, json_at(value, i), error);
    return ok;
}

static json_object *parse(const struct buffer *text, struct error *error)
{
    json_tokener *tokener = json_tokener_new();

    if (!tokener)
        abort();

    json_object *value = json_tokener_parse_ex(tokener, buffer_text(text), (int)text->length + 1);
    size_t end = json_tokener_get_parse_end(tokener), line = 1;
    enum json_tokener_error cause = json_tokener_get_error(tokener);

    json_tokener_free(tokener);
    if (json_object_is_type(value, json_type_object) && end >= text->length)
        return value;
    json_object_put(value);
    for (size_t i = 0; i < end && i < text->length; i++)
        line += text->data[i] == '\n';
    error_refuse(error, "it is not one JSON object: line %zu: %s", line,
                 cause ? json_tokener_error_desc(cause) : "something else is there");
    return NULL;
}

bool fields_add_json(json_object *fields, struct buffer *text, struct error *error)
{
    text_convert_utf16(text);
    text_tidy_typed(text);
    if (strspn(buffer_text(text), " \t\r\n") == text->length)
        return true;

    json_object *object = parse(text, error);
    bool ok = object && add_member(fields, "options", object, error);

    json_object_put(object);
    return ok;
}

const char *fields_text(json_object *fields, const char *name)
{
    json_object *values = json_member(fields, name);
    const char *text = json_as_text(json_at(values, json_count(values) - 1));

    return *text ? text : NULL;
}

static bool refuse(json_object *fields, const char *name, const char *wanted, struct error *error)
{
    return error_refuse(error, "%s is \"%.100s\", but must be %s", name, fields_text(fields, name), wanted);
}

bool fields_number(json_object *fields, const char *name, int64_t least, int64_t most, int64_t *number,
                   struct error *error)
{
    const char *text = fields_text(fields, name);
    char *end, wanted[96];

    if (!text)
        return true;
    errno = 0;
    *number = strtoll(text, &end, 10);
    snprintf(wanted, sizeof wanted,
             most == INT64_MAX ? "a whole number from %ld on" : "a whole number from %ld to %ld", least,
             most);
    return (!errno && end != text && !end[strspn(end, " ")] && *number >= least && *number <= most) ||
           refuse(fields, name, wanted, error);
}

bool fields_flag(json_object *fields, const char *name, bool *on, struct error *error)
{
    return !fields_text(fields, name) || values_parse_switch(fields_text(fields, name), on) ||
           refuse(fields, name, "true or false", error);
}

bool fields_date(json_object *fields, const char *name, int64_t *date, struct error *error)
{
    return !fields_text(fields, name) || values_parse_date(fields_text(fields, name), date) ||
           refuse(fields, name, "a date, as in 2031-04-01 or 2031-04-01T09:30Z", error);
}

bool fields_choice(json_object *fields, const char *name, const char *const *choices, const char **choice,
                   struct error *error)
{
    const char *text = fields_text(fields, name);
    struct buffer wanted = {0};
    bool ok = !text;

    for (; !ok && *choices; choices++) {
        ok = strcasecmp(text, *choices) == 0;
        *choice = *choices;
        buffer_printf(&wanted, "%s%s", !wanted.length ? "" : choices[1] ? ", " : " or ", *choices);
    }
    ok = ok || refuse(fields, name, buffer_text(&wanted), error);
    buffer_free(&wanted);
    return ok;
}

void fields_list(json_object *fields, const char *name, json_object *list)
{
    struct strings parts = {0};

    FOR_EACH_ROW (row, json_member(fields, name))
        strings_split(&parts, json_as_text(row), ",");
    for (size_t i = 0; i < parts.count && json_count(list) <= LIMIT_FIELD_VALUES; i++) {
        char *part = parts.items[i] + strspn(parts.items[i], " \t");

        for (size_t length = strlen(part); length && strchr(" \t", part[length - 1]);)
            part[--length] = '\0';
        if (*part)
            json_include_text(list, part);
    }
    strings_free(&parts);
}

bool fields_check_known(json_object *fields, const char *names, struct error *error)
{
    json_object_object_foreach (fields, name, values) {
        (void)values;
        if (!text_fits_any(name, names))
            return error_refuse(error, "there is no field \"%s\"%s%s", name, *names ? "; there are: " : "",
                                names);
    }
    return true;
}
