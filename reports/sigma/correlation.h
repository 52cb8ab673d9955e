/* Sigma's correlations: counts and sequences of other rules' matches, within a span of time. */
#pragma once

#include "reports/sigma/rules.h"

/* What one rule matched. Starts zeroed. */
struct matches {
    struct fact *facts; /* kept only for a rule that is watched */
    size_t kept, count;
    json_object *evidence; /* the first few that differ; NULL while there is none */
    double peak;           /* a correlation's highest count, or the most of its parts that it saw */
};

void matches_add(struct matches *matches, const struct fact *fact, bool keep);
void matches_cite(struct matches *matches, const struct fact *fact);
void matches_free(struct matches *matches);

/* `places` has each rule's index by its id and name. Marks the parts as watched. Returns NULL with the
 * reason. */
struct correlation *correlation_compile(struct sigma *sigma, const struct sigma_rule *rule,
                                        json_object *places, struct error *error);
/* Accepts NULL. */
void correlation_free(struct correlation *correlation);

/* The index of each rule that it is made of; SIZE_MAX past the last. */
size_t correlation_part(const struct correlation *correlation, size_t index);
/* `all` has every rule's matches, and those of its parts are complete. It adds one match for each group. */
void correlation_run(const struct correlation *correlation, const struct matches *all,
                     struct matches *result);
