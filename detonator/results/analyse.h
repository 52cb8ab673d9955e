/* The second half of a run: has the analysis role turn a run's folder into its reports. */
#pragma once

#include "common/buffer.h"
#include "reports/analysis/role.h"

/* Starts zeroed. */
struct reports {
    struct buffer json, page, summary, findings;
    struct standing standing;
    struct role *prepared;
    size_t searched; /* these two are for analyse_may_match */
    bool may_match;
};

/* For a plan with a question in it. Writes no report. `path` is NULL for PLAN_LIST. */
bool analyse_ask(const char *path, const struct buffer *plan, const struct progress *progress,
                 struct reports *reports, struct error *error);

/* Writes report.json and report.html into the folder. Warnings about rules go to `progress`.
 * `siblings` is the text of ANALYSIS_SIBLINGS. */
bool analyse(const char *path, const struct buffer *plan, const char *siblings,
             const struct progress *progress, struct reports *reports, struct error *error);
/*
 * A quick test, for a plan with PLAN_SEARCH. Returns false only if no rule of the plan matches the run.
 * `searcher` keeps one analysis going from one call to the next.
 */
bool analyse_may_match(const char *path, const struct buffer *plan, struct reports *searcher);
/* Starts the analysis that will fill in these reports, so that it compiles its rules while the guest runs. */
void analyse_prepare(const struct buffer *plan, struct reports *reports);
void reports_free(struct reports *reports);
