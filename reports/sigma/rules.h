/* A set of Sigma rules. A rule that cannot be used stays in it, with the reason. */
#pragma once

#include "reports/sigma/index.h"
#include "reports/sigma/rule.h"

/* Starts zeroed. */
struct sigma {

    struct arena *arena;
    struct sigma_rule *rules;
    size_t count;
    struct buffer digests; /* of the files' texts */
    struct rule_index *index;
    GPtrArray *unguarded[SOURCES]; /* the rules that are not in the index */
    bool is_read[SOURCES];         /* by any rule */
};

/* Call it once. It borrows the summaries. Of rules with one id, the last stands. */
void sigma_load(struct sigma *sigma, struct cursor summaries);
void sigma_free(struct sigma *sigma);
