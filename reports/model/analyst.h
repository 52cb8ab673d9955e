/* What the analyst did in a live guest. It is listed apart, and no rule sees it. */
#pragma once

#include "reports/model/processes.h"

struct analyst_command {
    int64_t time; /* the guest's */
    const char *command;
};

/* Starts zeroed but for the last. */
struct analyst {
    GPtrArray *commands;
    GHashTable *sockets; /* by protocol, address and ports: who used one */
    bool has_signalled;  /* one of the sample's processes */
    bool is_present;     /* the guest was live */
};

/* Give it every event, before the tree. Returns whether it is the analyst's, and so goes no further. */
bool analyst_take(struct analyst *analyst, struct process_tree *tree, const struct event *event);
/* Whether only the analyst's processes can have made a flow. */
bool analyst_made_flow(const struct analyst *analyst, unsigned protocol, const char *address, unsigned port,
                       unsigned source_port);
