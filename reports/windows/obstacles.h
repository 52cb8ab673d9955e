/* Where Wine fell short of Windows in one run. */
#pragma once

#include "reports/model/behaviour.h"

/*
 * Moves Wine's own lines from the standard error to `messages` of the report's `windows`. Adds `obstacles`:
 * a clause for each thing that the sample may have been kept from.
 */
void obstacles_find(struct behaviour *behaviour);

/* Why the first program never began, as a new string, or NULL. */
char *obstacles_explain_start(const struct behaviour *behaviour);
