/* The verdict, as a function of the rest of the report. docs/reports.md states it for users. */
#pragma once

#include "common/stored/json.h"

/* A rule's level by Sigma's names, however it is capitalised; "medium" for any other text. */
const char *verdict_level(const char *text);

/* `problems` are sentences about checks that were not made. */
json_object *verdict_decide(json_object *report, const struct strings *problems);
