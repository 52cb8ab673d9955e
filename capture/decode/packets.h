/* The read side of capture.pcap: IP packets, decoded as far as their transport. */
#pragma once

#include <netinet/in.h>

#include "common/buffer.h"

struct packet {
    int64_t time; /* the host's, in nanoseconds since 1970 */
    bool inbound; /* from the gateway to the guest; anything else is the guest's, whatever it claims */
    char source[INET6_ADDRSTRLEN], destination[INET6_ADDRSTRLEN];
    uint8_t protocol;
    uint16_t source_port, destination_port; /* 0 unless it is TCP or UDP */
    uint8_t tcp_flags;
    uint32_t sequence;
    struct cursor payload;
    size_t length; /* of the payload as it was sent, which is more if a datagram was fragmented */
};

/* Returns false for a frame that is not IP, is malformed, or is a later fragment. Leaves `time` alone. */
bool packet_decode(struct cursor frame, struct packet *packet);
/* The same for an IPv4 packet with no frame around it. */
bool packet_decode_bare(struct cursor bytes, struct packet *packet);
/* The same for a UDP header and its payload. Leaves the addresses alone. */
bool packet_decode_datagram(struct cursor bytes, struct packet *packet);
/* The addresses and ports of the packet that an ICMP error quotes. */
bool packet_decode_quoted(struct cursor bytes, struct packet *packet);

/* Calls `visit` with each IP packet. Of a damaged file, those before the damage are visited. */
bool packets_read(struct cursor file, void (*visit)(void *context, const struct packet *packet),
                  void *context, struct error *error);

/* "tcp", "udp", "icmp" and so on; "ip-N" for one with no name. */
struct protocol_name {
    char text[16];
};

struct protocol_name protocol_name(unsigned protocol);
