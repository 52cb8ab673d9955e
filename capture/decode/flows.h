/* A capture as the flows that the guest began, with TCP put back in order. */
#pragma once

#include "capture/decode/packets.h"
#include "capture/decode/stream.h"

/* A later one replaces an earlier one. */
enum flow_fate {
    FLOW_UNANSWERED,
    FLOW_UNREACHABLE,
    FLOW_REFUSED,
    FLOW_BLOCKED, /* by a firewall that said so */
    FLOW_ANSWERED,
};

enum {
    SENT,
    RECEIVED,
    DIRECTIONS
};

struct flow_side {
    struct stream stream; /* up to the first byte that the capture lacks */
    uint64_t bytes;
    bool has_gap;

    bool started;
    uint32_t first_sequence;
    struct early_segment *early; /* those that came before their turn */
    size_t early_count;
};

struct flow {
    char address[INET6_ADDRSTRLEN];
    uint8_t protocol;
    uint16_t port, source_port; /* for a ping, the latter is its identifier */
    int64_t time;
    enum flow_fate fate;
    bool has_ended, was_ended_by_server;
    struct flow_side sides[DIRECTIONS];
};

/* Starts zeroed. */
struct flows {
    struct flow **items; /* in the order of their first packets */
    size_t count;
    void *latest; /* a search tree: the last flow with each protocol, address and pair of ports */
};

/* Of a damaged file, the flows before the damage are there all the same. */
bool flows_read(struct cursor file, struct flows *flows, struct error *error);
void flows_free(struct flows *flows);
