/* Whom each process tried to reach and how that ended, from socket events and from the capture's flows. */
#pragma once

#include "capture/decode/flows.h"
#include "reports/model/model.h"

/* All the flows from one process to one port of one address. */
struct contact {
    struct connection row;
    int64_t attempts, flows;
    struct cursor payloads[DIRECTIONS]; /* the first; they point into the flows */
    bool answered_outside;              /* the capture has an answer, so it was not the guest's own */
    bool is_routine;
};

/* Starts zeroed. */
struct contacts {
    struct table table;
    GHashTable *queues;     /* by a place and a source port: who used a socket for it, and when */
    GHashTable *raw_owners; /* by address: the last process that sent to it on a raw socket */
};

/* Give it every act, and then every flow. `time` is the flow's by the guest's clock. */
void contacts_take_act(struct contacts *contacts, const struct act *act);
struct contact *contacts_take_flow(struct contacts *contacts, struct model *model, const struct flow *flow,
                                   int64_t time);
/* Lists the model's connections, and sums up those that make a scan. */
void connections_list(const struct contacts *contacts, struct model *model);
