/* A report together with the findings of its archive's other members. */
#pragma once

#include "common/stored/json.h"

/* A new list of the rows at a JSON pointer, the report's own first. With a `key`, each of its values comes
 * once. */
json_object *tree_rows(json_object *report, const char *pointer, const char *key);
