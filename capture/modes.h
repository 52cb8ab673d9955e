/* The network modes, and what the configuration says about the two that lead to the lab. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

#include "common/limits.h"

enum net_mode {
    NET_AIR_GAPPED,
    NET_SIMULATED,
    NET_HOST_ONLY,
    NET_FULL,
    NET_MODES
};

const char *net_mode_name(enum net_mode mode);
/* Ignores case. Returns NET_MODES if there is none. */
enum net_mode net_mode_find(const char *name);

static inline bool net_mode_is_lab(enum net_mode mode)
{
    return mode == NET_HOST_ONLY || mode == NET_FULL;
}

/* Each lab network is a /24: the host is .1, the analyst's machines follow, and the rest is for runs. */
#define LAB_PREFIX_LENGTH 24
#define LAB_PREFIX_LENGTH6 64
#define LAB_HOST 1
#define LAB_FIRST_RUN 100
#define LAB_LAST_RUN 254
#define LAB_UPLINK "uplink" /* a run's end of its link to the lab's bridge */

const char *lab_bridge_name(enum net_mode mode);
/* The address with this number in the same /24 as `neighbour`. */
struct in_addr lab_address(struct in_addr neighbour, unsigned number);

struct prefix {
    union {
        struct in_addr address;
        struct in6_addr address6;
    };
    unsigned length;
    sa_family_t family;
};

/* Takes "192.0.2.0/24" or "2001:db8::/32", or an address alone. Bits past the length are cleared. */
bool prefix_parse(const char *text, struct prefix *prefix);
/* For an address of ours, of either family. All its bits stay. */
struct prefix prefix_of(const char *address, unsigned length);

struct address_text {
    char text[INET6_ADDRSTRLEN];
};

struct address_text address_text(struct in_addr address);
/* Without the length. */
struct address_text prefix_text(const struct prefix *prefix);
/* The IPv6 address of the machine that has this IPv4 one. It ends in the same digits, as in ::254. */
struct address_text lab_address6(enum net_mode mode, struct in_addr address);
/* For a constant of ours. */
struct in_addr address_of(const char *text);

struct lab_policy {
    struct in_addr server; /* host-only: stands in for every address outside the lab; 0 for the host */
    struct in_addr resolver;
    unsigned packet_rate, connection_rate; /* for each second */
    struct prefix blocked[LIMIT_BLOCKED_RANGES];
    unsigned blocked_count;
};
