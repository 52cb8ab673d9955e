/* What the sample did to each path. */
#pragma once

#include "reports/model/processes.h"
#include "reports/model/table.h"

/* Paths that were only looked at have a table of their own, so that they cannot push out a change. */
struct files {
    struct table changed, seen;
    json_object *tallies; /* by folder: how many paths in it have been met */
};

struct files files_make(void);
void files_free(struct files *files);
/* Give it every event of the sample's. */
void files_take(struct files *files, const struct processes *processes, json_object *event);
/* Returns the report's list, in the order of first use. `latest` has the SHA-256 of each written path. */
json_object *files_finish(struct files *files, json_object *latest, size_t *omitted);
/* After that: the names of the programs that were looked for in vain. */
json_object *files_missing_programs(const struct files *files);

/* Whether an operation of that list is one that changes a file. */
bool files_is_change(const char *operation);
