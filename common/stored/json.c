#include "common/stored/json.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"

json_object *json_bytes(const void *bytes, size_t length)
{
    struct buffer text = {0};

    text_escape(&text, bytes, length);

    json_object *value = json_object_new_string(buffer_text(&text));

    buffer_free(&text);
    return value;
}

json_object *json_bytes_list(const struct strings *list)
{
    json_object *array = json_object_new_array();

    for (size_t i = 0; i < list->count; i++)
        json_append(array, json_bytes(list->items[i], strlen(list->items[i])));
    return array;
}

json_object *json_seconds(int64_t nanoseconds)
{
    double seconds = (double)nanoseconds / (double)SECOND;
    char text[32];

    snprintf(text, sizeof text, "%.6f", seconds);
    return json_object_new_double_s(seconds, text);
}

json_object *json_set(json_object *object, const char *key, json_object *value)
{
    if (json_object_object_add(object, key, value) < 0)
        abort();
    return value;
}

json_object *json_append(json_object *array, json_object *value)
{
    if (json_object_array_add(array, value) < 0)
        abort();
    return value;
}

void json_set_text(json_object *object, const char *key, const char *text)
{
    json_set(object, key, text ? json_object_new_string(text) : NULL);
}

void json_set_bytes(json_object *object, const char *key, const char *bytes)
{
    json_set(object, key, bytes ? json_bytes(bytes, strlen(bytes)) : NULL);
}

void json_set_int(json_object *object, const char *key, int64_t value)
{
    json_set(object, key, json_object_new_int64(value));
}

void json_set_date(json_object *object, const char *key, int64_t date)
{
    struct tm fields;
    char text[32];

    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){date / SECOND}, &fields));
    json_set_text(object, key, text);
}

void json_set_flag(json_object *object, const char *key, bool value)
{
    json_set(object, key, json_object_new_boolean(value));
}

void json_share(json_object *object, const char *key, json_object *source)
{
    json_set(object, key, json_object_get(json_member(source, key)));
}

void json_share_keys(json_object *object, json_object *source, const char *const *keys)
{
    for (; *keys; keys++)
        json_share(object, *keys, source);
}

void json_append_text(json_object *array, const char *text)
{
    json_append(array, json_object_new_string(text));
}

void json_include_text(json_object *array, const char *text)
{
    if (!json_has_text(array, text))
        json_append_text(array, text);
}

bool json_has_text(json_object *array, const char *text)
{
    for (size_t i = 0; i < json_count(array); i++)
        if (strcmp(json_as_text(json_at(array, i)), text) == 0)
            return true;
    return false;
}

json_object *json_member(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

const char *json_as_text(json_object *value)
{
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

const char *json_text(json_object *object, const char *key)
{
    return json_as_text(json_member(object, key));
}

bool json_text_is(json_object *object, const char *key, const char *text)
{
    return strcmp(json_text(object, key), text) == 0;
}

int64_t json_int(json_object *object, const char *key)
{
    json_object *value = json_member(object, key);

    return json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : 0;
}

double json_number(json_object *object, const char *key)
{
    return json_object_get_double(json_member(object, key));
}

bool json_flag(json_object *object, const char *key)
{
    json_object *value = json_member(object, key);

    return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

size_t json_count(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_at(json_object *array, size_t index)
{
    return index < json_count(array) ? json_object_array_get_idx(array, index) : NULL;
}

const char *json_compact(json_object *value)
{
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *json_pretty(json_object *value)
{
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE | JSON_C_TO_STRING_PRETTY |
                                                     JSON_C_TO_STRING_SPACED);
}

static json_object *parse_with(int flags, const void *bytes, size_t length, enum json_tokener_error *cause)
{
    json_tokener *tokener = json_tokener_new();

    if (!tokener)
        abort();
    json_tokener_set_flags(tokener, flags);

    json_object *value = json_tokener_parse_ex(tokener, bytes, (int)length);

    *cause = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    return value;
}

/* The strict mode of json-c 0.18, as in Debian 13, refuses all but ASCII. So it judges a copy without the
 * rest. */
static json_object *parse_beyond_ascii(const void *bytes, size_t length)
{
    uint8_t *copy = memcpy(xcalloc(length, 1), bytes, length);
    enum json_tokener_error cause;

    for (size_t i = 0; i < length; i++)
        copy[i] = copy[i] < 0x80 ? copy[i] : '_';
    json_object_put(parse_with(JSON_TOKENER_STRICT, copy, length, &cause));
    free(copy);
    return cause ? NULL : parse_with(JSON_TOKENER_VALIDATE_UTF8, bytes, length, &cause);
}

json_object *json_parse_object(const void *bytes, size_t length)
{
    if (length == 0 || length > INT_MAX)
        return NULL;

    enum json_tokener_error cause;
    json_object *value = parse_with(JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8, bytes, length, &cause);

    if (cause == json_tokener_error_parse_string || cause == json_tokener_error_parse_utf8_string)
        value = parse_beyond_ascii(bytes, length);
    if (json_object_is_type(value, json_type_object))
        return value;
    json_object_put(value);
    return NULL;
}

json_object *json_read(int folder, const char *name, struct error *error)
{
    struct buffer contents = {0};
    json_object *value = NULL;

    if (read_file(folder, name, 16 * MIB, &contents, error)) {
        value = json_parse_object(contents.data, contents.length);
        if (!value)
            error_set(error, "%s is not a JSON object", name);
    }
    buffer_free(&contents);
    return value;
}

bool json_write(int folder, const char *name, json_object *value, struct error *error)
{
    char *text = xasprintf("%s\n", json_pretty(value));
    bool ok = write_file(folder, name, text, strlen(text), error);

    free(text);
    return ok;
}

json_object *json_find(json_object *rows, const char *key, const char *text)
{
    for (size_t i = 0; i < json_count(rows); i++)
        if (json_text_is(json_at(rows, i), key, text))
            return json_at(rows, i);
    return NULL;
}

bool json_step(json_object *array, size_t *index, json_object **row)
{
    *row = json_at(array, *index);
    return (*index)++ < json_count(array);
}

int64_t json_highest_key(json_object *object)
{
    int64_t highest = 0;

    json_object_object_foreach (object, key, value) {
        int64_t number = strtoll(key, NULL, 10);

        (void)value;
        highest = number > highest ? number : highest;
    }
    return highest;
}

void json_add_pretty(struct buffer *text, json_object *value)
{
    buffer_add_text(text, json_pretty(value));
    buffer_add_text(text, "\n");
}
