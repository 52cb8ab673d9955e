/* Reading reports that were stored, of this release or an earlier one. */
#pragma once

#include "common/stored/json.h"
#include "reports/model/finding.h"

/* A new list of the rows at a JSON pointer: the report's own, and then those of its archive's other members.
 * With a `key`, each of its values comes once. */
json_object *tree_rows(json_object *report, const char *pointer, const char *key);
/* A new string, for a row of `processes`. */
char *stored_command_line(json_object *process);
/* What a row of `signatures` or `yara` is worth. */
int stored_score(json_object *match);

/* Rows of a new document, each found again by a key. */
struct keyed_rows {
    json_object *rows, *by_key;
};

struct keyed_rows keyed_rows_make(void);
/* Finds the row, or adds an empty one. */
json_object *keyed_row(struct keyed_rows *table, const char *key);
void keyed_rows_free(struct keyed_rows *table);
