/* The report's `chain`: the way from the submitted file to each file, link and page that came of it. */
#pragma once

#include "reports/model/model.h"

/* Reads the rest of the report. Gives each URL among the indicators its `step` too. */
void chain_add(json_object *report, const struct model *model);
