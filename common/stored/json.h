/* Short ways to build json-c documents, and to read ones that may hold anything. */
#pragma once

#include <json-c/json.h>
#include <stdio.h>

#include "common/io.h"

/* Bytes as a JSON string, escaped by text_escape. */
json_object *json_bytes(const void *bytes, size_t length);
json_object *json_bytes_list(const struct strings *list);
/* Nanoseconds as seconds, to the microsecond. */
json_object *json_seconds(int64_t nanoseconds);

/* Both take over `value` and return it. NULL is JSON's null. */
json_object *json_set(json_object *object, const char *key, json_object *value);
json_object *json_append(json_object *array, json_object *value);
/* These add an empty one, and return it. */
#define json_set_object(object, key) json_set(object, key, json_object_new_object())
#define json_set_array(object, key) json_set(object, key, json_object_new_array())
#define json_append_object(array) json_append(array, json_object_new_object())
/* `text` must be valid UTF-8 already, or NULL. */
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_bytes(json_object *object, const char *key, const char *bytes);
void json_set_int(json_object *object, const char *key, int64_t value);
void json_set_flag(json_object *object, const char *key, bool value);
/* Nanoseconds since 1970 in ISO 8601, to the second. */
void json_set_date(json_object *object, const char *key, int64_t date);
/* Gives `object` the member that `source` has under the same key. */
void json_share(json_object *object, const char *key, json_object *source);
#define json_share_each(object, source, ...)                                                                 \
    json_share_keys(object, source, (const char *[]){__VA_ARGS__, NULL})
void json_share_keys(json_object *object, json_object *source, const char *const *keys);
void json_append_text(json_object *array, const char *text);
/* Appends the text unless the array has it. */
void json_include_text(json_object *array, const char *text);
bool json_has_text(json_object *array, const char *text);

/* What is absent or of another type reads as NULL, "", 0 or false. */
json_object *json_member(json_object *object, const char *key);
const char *json_as_text(json_object *value);
const char *json_text(json_object *object, const char *key);
bool json_text_is(json_object *object, const char *key, const char *text);
int64_t json_int(json_object *object, const char *key);
double json_number(json_object *object, const char *key);
bool json_flag(json_object *object, const char *key);
size_t json_count(json_object *array);
json_object *json_at(json_object *array, size_t index);
/* `rows` is evaluated at each step. */
#define FOR_EACH_ROW(row, rows)                                                                              \
    for (json_object * (row), *row##_ = (void *)&(size_t){0}; json_step(rows, (size_t *)row##_, &(row));)
bool json_step(json_object *array, size_t *index, json_object **row);
/* The first row that has this text under its `key`, or NULL. */
json_object *json_find(json_object *rows, const char *key, const char *text);
/* The highest number that a key of the object starts with, or 0. */
int64_t json_highest_key(json_object *object);

/* Appends it as a file has it. */
void json_add_pretty(struct buffer *text, json_object *value);
/* The text lasts until the value changes or is released. */
const char *json_compact(json_object *value);
const char *json_pretty(json_object *value);

/* Returns NULL unless the bytes are one JSON object in valid UTF-8. */
json_object *json_parse_object(const void *bytes, size_t length);
json_object *json_read(int folder, const char *name, struct error *error);
bool json_write(int folder, const char *name, json_object *value, struct error *error);
