/* The sample's connections, listeners and DNS queries, from its socket events and from the capture. */
#pragma once

#include "capture/packets.h"
#include "reports/model/processes.h"
#include "reports/model/table.h"

struct network {
    const struct processes *processes;
    json_object *clock_pairs; /* borrowed from run.json */
    struct table connections, listening, dns;
    json_object
        *by_destination;  /* for each "PROTO ADDRESS PORT", the connections that no packet has told of */
    json_object *tallies; /* how often each address and each "PROTO PORT" has been met */
};

struct network network_make(const struct processes *processes, json_object *clock_pairs);
void network_free(struct network *network);
/* Give it every event of the sample's, and then every packet. */
void network_take_event(struct network *network, json_object *event);
void network_take_packet(void *network, const struct packet *packet);
json_object *network_finish(const struct network *network);
