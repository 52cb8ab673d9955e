/* Looks inside the sample and the contents that a run kept: their types, their differences, and YARA. */
#pragma once

#include "reports/instruments.h"
#include "reports/model/behaviour.h"

/* Fills in the behaviour's lists, appends to `matches`, and adds a sentence for each check that was not made.
 */
void inspect(const struct evidence *evidence, const struct instruments *instruments,
             struct behaviour *behaviour, json_object *matches, struct strings *problems);
