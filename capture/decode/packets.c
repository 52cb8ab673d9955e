#include "capture/decode/packets.h"

#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <pcap/pcap.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/guest.h"
#include "common/text.h"

#define ETHERTYPE_OUTER_VLAN 0x88a8

/* Both cut off the padding that Ethernet adds to a short packet. */
static bool decode_four(struct cursor *bytes, struct packet *packet)
{
    struct ip header;
    size_t size;

    if (!cursor_copy(bytes, &header, sizeof header) || header.ip_v != 4 ||
        (size = (size_t)header.ip_hl * 4) < sizeof header || ntohs(header.ip_len) < size ||
        !cursor_take(bytes, size - sizeof header) || (ntohs(header.ip_off) & IP_OFFMASK))
        return false;
    *bytes = cursor_first(*bytes, ntohs(header.ip_len) - size);
    packet->protocol = header.ip_p;
    inet_ntop(AF_INET, &header.ip_src, packet->source, sizeof packet->source);
    inet_ntop(AF_INET, &header.ip_dst, packet->destination, sizeof packet->destination);
    return true;
}

static bool decode_six(struct cursor *bytes, struct packet *packet)
{
    struct ip6_hdr header;

    if (!cursor_copy(bytes, &header, sizeof header) || header.ip6_vfc >> 4 != 6)
        return false;
    *bytes = cursor_first(*bytes, ntohs(header.ip6_plen));
    packet->protocol = header.ip6_nxt;
    while (packet->protocol == IPPROTO_HOPOPTS || packet->protocol == IPPROTO_ROUTING ||
           packet->protocol == IPPROTO_DSTOPTS || packet->protocol == IPPROTO_FRAGMENT) {
        struct ip6_frag fragment;
        struct ip6_ext extension;

        if (packet->protocol == IPPROTO_FRAGMENT) {
            if (!cursor_copy(bytes, &fragment, sizeof fragment) || (fragment.ip6f_offlg & IP6F_OFF_MASK))
                return false;
            packet->protocol = fragment.ip6f_nxt;
            continue;
        }
        if (!cursor_copy(bytes, &extension, sizeof extension) ||
            !cursor_take(bytes, ((size_t)extension.ip6e_len + 1) * 8 - sizeof extension))
            return false;
        packet->protocol = extension.ip6e_nxt;
    }
    inet_ntop(AF_INET6, &header.ip6_src, packet->source, sizeof packet->source);
    inet_ntop(AF_INET6, &header.ip6_dst, packet->destination, sizeof packet->destination);
    return true;
}

static bool decode_transport(struct cursor *bytes, struct packet *packet)
{
    struct tcphdr tcp = {0};
    struct udphdr udp = {0};

    if (packet->protocol == IPPROTO_TCP &&
        (!cursor_copy(bytes, &tcp, sizeof tcp) || (size_t)tcp.th_off * 4 < sizeof tcp ||
         !cursor_take(bytes, (size_t)tcp.th_off * 4 - sizeof tcp)))
        return false;
    if (packet->protocol == IPPROTO_UDP && !cursor_copy(bytes, &udp, sizeof udp))
        return false;
    packet->source_port = ntohs(tcp.th_sport | udp.uh_sport);
    packet->destination_port = ntohs(tcp.th_dport | udp.uh_dport);
    packet->tcp_flags = tcp.th_flags;
    packet->sequence = ntohl(tcp.th_seq);
    packet->length = ntohs(udp.uh_ulen) >= sizeof udp ? ntohs(udp.uh_ulen) - sizeof udp : bytes->left;
    packet->payload = cursor_first(*bytes, packet->length);
    return true;
}

bool packet_decode_bare(struct cursor bytes, struct packet *packet)
{
    return decode_four(&bytes, packet) && decode_transport(&bytes, packet);
}

bool packet_decode_datagram(struct cursor bytes, struct packet *packet)
{
    packet->protocol = IPPROTO_UDP;
    return decode_transport(&bytes, packet);
}

/* Only the first eight bytes of the transport's header are sure to be quoted. */
bool packet_decode_quoted(struct cursor bytes, struct packet *packet)
{
    uint32_t source_port, destination_port;

    if (!(bytes.left && *bytes.data >> 4 == 6 ? decode_six : decode_four)(&bytes, packet))
        return false;
    packet->payload = bytes;
    if (packet->protocol != IPPROTO_TCP && packet->protocol != IPPROTO_UDP)
        return true;
    if (!cursor_take_number(&bytes, 2, &source_port) || !cursor_take_number(&bytes, 2, &destination_port))
        return false;
    packet->source_port = (uint16_t)source_port;
    packet->destination_port = (uint16_t)destination_port;
    return true;
}

bool packet_decode(struct cursor frame, struct packet *packet)
{
    const uint8_t *addresses = cursor_take(&frame, 2 * ETH_ALEN);
    uint32_t type = 0;

    while (addresses && cursor_take_number(&frame, 2, &type) &&
           (type == ETHERTYPE_VLAN || type == ETHERTYPE_OUTER_VLAN))
        cursor_take(&frame, 2);
    if (!((type == ETHERTYPE_IP && decode_four(&frame, packet)) ||
          (type == ETHERTYPE_IPV6 && decode_six(&frame, packet))))
        return false;
    packet->inbound =
        memcmp(addresses + ETH_ALEN, (const uint8_t[]){GUEST_GATEWAY_MAC}, ETH_ALEN) == 0 &&
        (text_is(packet->destination, GUEST_ADDRESS) || text_is(packet->destination, GUEST_ADDRESS6));
    return decode_transport(&frame, packet);
}

bool packets_read(struct cursor file, void (*visit)(void *context, const struct packet *packet),
                  void *context, struct error *error)
{
    char reason[PCAP_ERRBUF_SIZE] = "it is empty";
    FILE *stream = file.left ? fmemopen((void *)file.data, file.left, "r") : NULL;
    pcap_t *capture = stream ? pcap_fopen_offline(stream, reason) : NULL;
    struct pcap_pkthdr *header;
    const u_char *bytes;
    int result;

    if (!capture) {
        if (stream)
            fclose(stream);
        return error_set(error, "%s", reason);
    }
    while ((result = pcap_next_ex(capture, &header, &bytes)) == 1) {
        struct packet packet = {.time = (uint32_t)header->ts.tv_sec * SECOND +
                                        (int64_t)(uint32_t)header->ts.tv_usec * 1000};

        if (packet_decode((struct cursor){bytes, header->caplen}, &packet))
            visit(context, &packet);
    }

    bool ok = result == PCAP_ERROR_BREAK || error_set(error, "%s", pcap_geterr(capture));

    pcap_close(capture);
    return ok;
}

struct protocol_name protocol_name(unsigned protocol)
{
    static const char *const names[] = {
        [IPPROTO_ICMP] = "icmp", [IPPROTO_IGMP] = "igmp", [IPPROTO_TCP] = "tcp",
        [IPPROTO_UDP] = "udp",   [IPPROTO_GRE] = "gre",   [IPPROTO_ICMPV6] = "icmpv6",
        [IPPROTO_SCTP] = "sctp", [IPPROTO_RAW] = "raw",   [IPPROTO_MPTCP] = "tcp"};
    struct protocol_name name;

    if (protocol < sizeof names / sizeof *names && names[protocol])
        snprintf(name.text, sizeof name.text, "%s", names[protocol]);
    else
        snprintf(name.text, sizeof name.text, "ip-%u", protocol);
    return name;
}
