/* The steps from what a sample did to what we make of it, in their order. */
#pragma once

#include "reports/model/model.h"
#include "reports/rule_set/rule_set.h"

struct listing;

/* Finds the type of each kept file, and scans all contents with YARA. */
void inspect_contents(struct model *model, const struct rule_set *rule_set);
/* Runs the extractors that those matches call for. The caller releases each config's `values`. */
void configs_extract(struct model *model, const struct rule_set *rule_set);
/* Gives changed text files their `diff`. */
void inspect_changes(struct model *model);
/* These two need the Sigma rules' findings too. */
void verdict_decide(struct model *model, const struct rule_set *rule_set);
/* `list_first` adds the indicators of another part of the analysis. */
void indicators_list(struct model *model, json_object *well_known,
                     void (*list_first)(struct listing *listing));
/* After the Sigma rules, whose findings it joins. */
void alerts_judge(struct model *model, const struct rule_set *rule_set);
