/* `rules list`: every rule that was given, and what became of it. */
#pragma once

#include "reports/rule_set/rule_set.h"

/* {sigma[], yara[], skipped[]}. A rule's `status` is active, partial, part, silenced, unused or broken. */
json_object *catalogue_make(const struct rule_set *rule_set);
void catalogue_write(struct buffer *text, json_object *catalogue);
