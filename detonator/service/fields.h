/*
 * What a caller sent besides files, whether as a query, a form or JSON: an object that has a list of texts
 * for each name. Names are in small letters with "-" for "_". Texts are escaped by text_escape.
 */
#pragma once

#include "common/stored/json.h"

bool fields_add(json_object *fields, const char *name, const void *bytes, size_t length, struct error *error);
/* Notes that the field was given as an empty list. */
bool fields_add_none(json_object *fields, const char *name, struct error *error);
/* Adds a JSON object's members, and those of its `options`. It may have been saved with a BOM, or as UTF-16.
 */
bool fields_add_json(json_object *fields, struct buffer *text, struct error *error);

/* The last value, or NULL if there is none or it is empty. */
const char *fields_text(json_object *fields, const char *name);
/* These leave the result alone if there is no value. */
bool fields_number(json_object *fields, const char *name, int64_t least, int64_t most, int64_t *number,
                   struct error *error);
bool fields_flag(json_object *fields, const char *name, bool *on, struct error *error);
bool fields_date(json_object *fields, const char *name, int64_t *date, struct error *error);
/* `choices` ends with NULL. */
bool fields_choice(json_object *fields, const char *name, const char *const *choices, const char **choice,
                   struct error *error);
/* Adds the parts between commas of every value, without the spaces around them. */
void fields_list(json_object *fields, const char *name, json_object *list);

/* Refuses any name that is not among `names`, which are separated by spaces. */
bool fields_check_known(json_object *fields, const char *names, struct error *error);
