/* Writes the model as report.json. docs/reports.md and report.schema.json describe the result. */
#pragma once

#include "reports/model/model.h"

#define REPORT_SCHEMA_VERSION 1

/* Takes over `facts`, from facts_gather. `rules` is the rule set's digest. */
json_object *document_write(const struct model *model, json_object *facts, const char *rules);
/* What a rule says about itself, as the report and `rules list` both have it. */
json_object *document_sigma_rule(const struct finding *it);
json_object *document_yara_rule(const struct finding *it);
