/* The analysis: a pure function from a run's evidence and the rules to its report. */
#pragma once

#include "reports/inspection.h"

#define REPORT_SCHEMA_VERSION 1

/* Returns NULL if the evidence is not a run's that this version can read. */
json_object *report_make(const struct evidence *evidence, const struct instruments *instruments,
                         struct error *error);
