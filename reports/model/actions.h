/* What the sample did that is neither about a path nor an IP connection: the report's `actions`. */
#pragma once

#include "reports/model/processes.h"
#include "reports/model/table.h"

struct actions {
    struct table table;
    json_object *counts; /* rows of each kind; each kind has its own limit, so none can push out another */
};

struct actions actions_make(void);
void actions_free(struct actions *actions);
/* Give it every event of the sample's. */
void actions_take(struct actions *actions, const struct processes *processes, json_object *event);
/* The event's `detail` as a new string, or NULL if it is no action. */
char *actions_describe(json_object *event);
