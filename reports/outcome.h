/* How the run ended, with what the evidence adds to the supervisor's account. */
#pragma once

#include "reports/model/behaviour.h"

/* Adds "outcome" and "reason" to the report's `run`. `elf` is that of its `static`. */
void outcome_explain(json_object *run, json_object *record, json_object *elf,
                     const struct behaviour *behaviour);
