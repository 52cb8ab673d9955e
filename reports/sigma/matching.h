/* Tries a set of Sigma rules on the facts of one run. */
#pragma once

#include "reports/sigma/rules.h"

struct matching;

/*
 * `planted` is the path that the sample was given in the guest, or "". `explained` is a word for
 * sigma_rule_is_called, or NULL; it costs time to watch those rules' misses. Both are borrowed.
 */
struct matching *matching_begin(const struct sigma *sigma, const char *planted, const char *explained);
void matching_free(struct matching *matching);

/* Whether any rule reads the source, so that facts which none does need not be made. */
bool matching_wants(const struct matching *matching, enum source source);
void matching_take(struct matching *matching, const struct fact *fact);
/* Returns the report's `signatures`, worst first. Adds a sentence for what there was no time or room to try.
 */
json_object *matching_finish(struct matching *matching, struct strings *problems, json_object *truncated);

/* After that: why each of the explained rules did or did not match. */
void matching_explain(const struct matching *matching, struct strings *lines);
