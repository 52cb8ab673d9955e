/* The second half of a run: has the analysis role turn a run's folder into its reports. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"
#include "reports/analysis/role.h"

/* Starts zeroed. */
struct reports {
    struct buffer json, page, summary;
    struct standing standing;
};

/* Lists the built-in rule files, then those in `paths`, which are files or folders. */
bool analyse_find_rules(const struct strings *paths, struct strings *files, struct error *error);

/* Writes report.json and report.html into the folder. Warnings about rules go to `progress`.
 * `siblings` is the text of ANALYSIS_SIBLINGS. */
bool analyse(const char *path, const struct strings *rule_files, const char *siblings,
             const struct progress *progress, struct reports *reports, struct error *error);
void reports_free(struct reports *reports);
