/* Sigma's correlations: counts and sequences of other rules' matches, within a span of time. */
#pragma once

#include "reports/sigma/rule.h"

/* What one rule matched. Starts zeroed. */
struct matches {
    GPtrArray *facts; /* kept only for a rule that is watched */
    size_t count;
    GPtrArray *citations; /* the first few that differ */
    GPtrArray *deeds;
    double peak; /* a correlation's highest count, or the most of its parts that it saw */
};

void matches_add(struct matches *matches, const struct fact *fact, bool keep);

/* Sets the rule's `correlation`, and marks its parts as watched. `standing` has rules by id and name. */
bool correlation_compile(struct arena *arena, struct sigma_rule *rule, GHashTable *standing,
                         struct error *error);
/* Each rule that it is made of; NULL past the last. `correlation` may be NULL. */
struct sigma_rule *correlation_part(const struct correlation *correlation, size_t index);
/* `parts` has the matches of each of those. It adds one match to `result` for each group. */
void correlation_run(const struct correlation *correlation, const GPtrArray *parts, struct matches *result);
