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
/* `text` must be valid UTF-8 already, or NULL. */
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_bytes(json_object *object, const char *key, const char *bytes);
void json_set_int(json_object *object, const char *key, int64_t value);
void json_set_flag(json_object *object, const char *key, bool value);
/* Nanoseconds since 1970 in ISO 8601, to the second. */
void json_set_date(json_object *object, const char *key, int64_t date);
/* Gives `object` the member that `source` has under the same key. */
void json_share(json_object *object, const char *key, json_object *source);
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
/* The first row that has this text under its `key`, or NULL. */
json_object *json_find(json_object *rows, const char *key, const char *text);
/* A new object that has each row's index under the text of its `key`. */
json_object *json_index_by(json_object *rows, const char *key);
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
