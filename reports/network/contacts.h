/* Whom each process tried to reach and how that ended, from socket events and from the capture's flows. */
#pragma once

#include "capture/decode/flows.h"
#include "reports/model/processes.h"
#include "reports/model/table.h"

/* A later one replaces an earlier one. */
enum contact_result {
    CONTACT_ATTEMPTED,
    CONTACT_UNANSWERED,
    CONTACT_UNREACHABLE,
    CONTACT_REFUSED,
    CONTACT_BLOCKED,
    CONTACT_ANSWERED
};

/* All the flows from one process to one port of one address. */
struct contact {
    struct protocol_name protocol;
    char address[INET6_ADDRSTRLEN];
    uint16_t port;
    int64_t process; /* 0 for none that the monitor saw */

    int64_t time, last_time; /* the guest's */
    enum contact_result result;
    uint64_t attempts, flows, bytes[DIRECTIONS];
    struct cursor payloads[DIRECTIONS]; /* the first; they point into the flows */
    const char *name, *service;         /* borrowed; may be NULL */
    bool answered_outside;              /* the capture has an answer, so it was not the guest's own */
};

struct contacts {
    struct contact **items;
    size_t count;
    void *tree;
    json_object *owners; /* whose flows those to each place are */
    struct table listening;
};

struct contacts contacts_make(void);
void contacts_free(struct contacts *contacts);
/* Give it every event of the sample's, and then every flow. `time` is the flow's by the guest's clock. */
void contacts_take_event(struct contacts *contacts, const struct processes *processes, json_object *event);
struct contact *contacts_take_flow(struct contacts *contacts, const struct flow *flow, int64_t time);
