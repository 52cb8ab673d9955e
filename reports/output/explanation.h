/* `rules test`: why a rule does or does not match a run. */
#pragma once

#include "reports/rule_set/rule_set.h"

/* `lines` are those about Sigma rules. Refuses a word that no rule goes by. */
bool explanation_write(struct buffer *text, const struct rule_set *rule_set, json_object *report,
                       struct strings *lines, struct error *error);
