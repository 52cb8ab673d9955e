/* An archive's members in its report. Each has a run of its own, and the report covers them all. */
#pragma once

#include "reports/evidence/evidence.h"

/* The report's `sample.unexamined`. */
GPtrArray *members_list_unexamined(struct arena *arena, json_object *record);
/* The report's `sample.members`. `verdict` is this run's. */
json_object *members_describe(const struct evidence *evidence, json_object *verdict);
/* Adds the other members' indicators to the report's, and a sentence about them to its summary. */
void members_merge(json_object *report);
/* What a member's report gives to the report of the whole archive, where it is that member's `findings`. */
json_object *members_extract_findings(json_object *report);
