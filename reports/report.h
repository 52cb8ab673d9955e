/* The analysis: a pure function from a run's evidence and the rules to its report. */
#pragma once

#include "reports/evidence/evidence.h"
#include "reports/rule_set/rule_set.h"

/* Returns NULL if the evidence is not a run's that this version can read. `explanation` gets the lines of
 * matching_explain, if a rule is to be explained. */
json_object *report_make(const struct evidence *evidence, const struct rule_set *rule_set,
                         struct strings *explanation, struct error *error);
/* A quick test for hunts. Returns false only if the report could be made, and would have no rule's match. */
bool report_may_match(const struct evidence *evidence, const struct rule_set *rule_set);
