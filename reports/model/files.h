/* What the sample did to each path. */
#pragma once

#include "reports/model/processes.h"
#include "reports/model/table.h"

/* Paths that were only looked at have a table of their own, so that they cannot push out a change. */
struct files {
    struct table changed, seen;
};

struct files files_make(void);
void files_free(struct files *files);
/* Give it every event of the sample's. */
void files_take(struct files *files, const struct processes *processes, json_object *event);
/* Returns the report's list, in the order of first use. */
json_object *files_finish(struct files *files, size_t *omitted);

/* Whether an operation of that list is one that changes a file. */
bool files_is_change(const char *operation);
