/* Looks inside the sample and the contents that a run kept: their types, their differences, and YARA. */
#pragma once

#include "reports/model/behaviour.h"
#include "reports/rule_set.h"

/* Fills in the behaviour's lists, appends to `matches`, and adds a sentence for each check that was not made.
 */
void inspect(const struct evidence *evidence, const struct rule_set *rule_set, struct behaviour *behaviour,
             json_object *matches, struct strings *problems);
