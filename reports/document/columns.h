/*
 * A short way to write a struct as a JSON object. The struct is called `it`, and each member's type chooses
 * its form, so that a misspelt member does not compile.
 */
#pragma once

#include "reports/model/model.h"

struct column {
    const char *key; /* NULL if it is left out */
    json_object *value;
};

/* The columns end with COLUMNS_END. */
json_object *columns_add(json_object *object, const struct column *columns);
/* An array of what `write` makes of each row. */
json_object *column_rows(const GPtrArray *rows, json_object *(*write)(const void *row));
json_object *column_text(const void *text);
/* Frees the text. */
json_object *column_new_text(char *text);
json_object *column_texts(const GPtrArray *texts);
json_object *column_flag(bool flag);
/* Its id, or null for no_process. */
json_object *column_process(const struct process *process);

/* clang-format off */
#define COLUMNS_END {"", NULL}
#define EXTEND(object, ...) columns_add(object, (struct column[]){__VA_ARGS__, COLUMNS_END})
#define OBJECT(...) EXTEND(json_object_new_object(), __VA_ARGS__)
#define VALUE(value) _Generic(value, const char *: column_text, char *: column_text, GPtrArray *: column_texts, \
    bool: column_flag, int64_t: json_object_new_int64, const struct process *: column_process)(value)
#define AS(key, value) {key, VALUE(value)}
#define FORMAT(key, ...) {key, column_new_text(xasprintf(__VA_ARGS__))}
#define IS(member) {#member, VALUE(it->member)}
/* These two are left out, or null, unless the condition holds. */
#define ONLY_IF(condition, key, value) {(condition) ? (key) : NULL, VALUE(value)}
#define NULL_UNLESS(condition, key, value) {key, (condition) ? VALUE(value) : NULL}
#define IF_SET(member) ONLY_IF(it->member, #member, it->member)
#define TIME(key, time) {key, (time) < 0 ? NULL : json_seconds(time)}
#define ROWS(key, list, write) {key, column_rows(list, write)}
/* Defines a function for ROWS. */
#define WRITER(name, type, ...) \
    static json_object *name(const void *row) { const type *it = row; return OBJECT(__VA_ARGS__); }
/* clang-format on */
