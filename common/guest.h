/* The guest's place on its network. The machine, the agent and the capture must agree on it. */
#pragma once

#define GUEST_ADDRESS "10.24.0.17"
#define GUEST_NETMASK "255.255.255.0"
#define GUEST_PREFIX_LENGTH 24
#define GUEST_BROADCAST "10.24.0.255"
#define GUEST_GATEWAY "10.24.0.1" /* also the name server in the recipes' resolv.conf */

/* With a unique local address, the C library tries a name's IPv4 address first (RFC 6724, rule 5). */
#define GUEST_NETWORK6 "fd5c:9a3e:24::"
#define GUEST_ADDRESS6 GUEST_NETWORK6 "17"
#define GUEST_GATEWAY6 "fe80::1"

#define GUEST_STOCK_NAME "app-01" /* the recipes' host name, which a profile replaces */
#define GUEST_GATEWAY_MAC 0xfa, 0x16, 0x3e, 0x09, 0xd2, 0x5e
