/* What the service's queue keeps of a report, to list it and to find it again. */
#pragma once

#include "common/stored/json.h"

/*
 * Writes {verdict, score, outcome, type, summary, tlsh, behaviour, rules[{rule, title, level}], terms}.
 * `terms` has a list of texts for each of hash, indicator, rule, technique and name.
 */
void index_write(struct buffer *text, json_object *report);
