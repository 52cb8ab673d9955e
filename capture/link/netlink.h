/* Links, addresses and routes in the caller's network namespace. Failures leave the cause in errno. */
#pragma once

#include <net/ethernet.h>

#include "capture/modes.h"

/* `mac` may be NULL. */
bool link_bring_up(const char *name, const uint8_t mac[ETH_ALEN]);
/* Keeps the kernel from giving it an IPv6 address, and so from speaking on it unasked. */
bool link_forgo_own_address6(const char *name);
bool link_add_address(const char *name, struct prefix address);
/* An entry that never expires, so the kernel never asks. */
bool link_add_neighbour(const char *name, const char *address, const uint8_t mac[ETH_ALEN]);

struct route {
    const char *link;
    struct prefix to;
    const char *gateway; /* or NULL */
    uint8_t table, type; /* RT_TABLE_* and RTN_* */
};

bool link_add_route(const struct route *route);

/*
 * Makes a veth pair. The near end joins the bridge as an isolated port, which can reach no other such port.
 * The far end is made in `far_namespace`, and is down. Fails with EEXIST if the near name is taken.
 */
bool link_add_pair(const char *near, const char *bridge, const char *far, const uint8_t far_mac[ETH_ALEN],
                   int far_namespace);
