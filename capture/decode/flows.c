#include "capture/decode/flows.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <search.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"

#define MLD2_REPORT 143

struct early_segment {
    uint32_t offset, order;
    int64_t time;
    struct buffer bytes;
};

static int compare_flows(const void *left, const void *right)
{
    const struct flow *one = left, *other = right;

    if (one->source_port != other->source_port)
        return one->source_port - other->source_port;
    if (one->port != other->port)
        return one->port - other->port;
    return one->protocol != other->protocol ? one->protocol - other->protocol
                                            : strcmp(one->address, other->address);
}

static struct flow identify(const struct packet *packet)
{
    struct flow flow = {.protocol = packet->protocol,
                        .port = packet->inbound ? packet->source_port : packet->destination_port,
                        .source_port = packet->inbound ? packet->destination_port : packet->source_port,
                        .time = packet->time};
    struct cursor payload = packet->payload;
    struct icmphdr icmp;

    memcpy(flow.address, packet->inbound ? packet->source : packet->destination, sizeof flow.address);
    if (cursor_copy(&payload, &icmp, sizeof icmp) &&
        ((packet->protocol == IPPROTO_ICMP && (icmp.type == ICMP_ECHO || icmp.type == ICMP_ECHOREPLY)) ||
         (packet->protocol == IPPROTO_ICMPV6 &&
          (icmp.type == ICMP6_ECHO_REQUEST || icmp.type == ICMP6_ECHO_REPLY))))
        flow.source_port = ntohs(icmp.un.echo.id);
    return flow;
}

static struct flow *find(const struct flows *flows, const struct packet *packet)
{
    struct flow wanted = identify(packet), **found = tfind(&wanted, &flows->latest, compare_flows);

    return found ? *found : NULL;
}

static struct flow *begin(struct flows *flows, const struct packet *packet)
{
    struct flow *flow = xcalloc(1, sizeof *flow), **place;

    *flow = identify(packet);
    flows->items = array_grow(flows->items, flows->count, sizeof(struct flow *));
    flows->items[flows->count++] = flow;
    place = tsearch(flow, &flows->latest, compare_flows);
    if (!place)
        abort();
    return *place = flow;
}

static void settle(struct flow *flow, enum flow_fate fate)
{
    if (flow && fate > flow->fate)
        flow->fate = fate;
}

/* Returns false if it would leave a gap. Of bytes that come twice, the first stand. */
static bool extend(struct flow_side *side, size_t offset, struct cursor bytes, int64_t time)
{
    size_t have = side->stream.bytes.length;

    if (offset <= have && cursor_take(&bytes, have - offset)) {
        stream_add(&side->stream, bytes, time);
        side->bytes += bytes.left;
    }
    return offset <= have;
}

static void take_segment(struct flow_side *side, const struct packet *packet)
{
    uint32_t sequence = packet->sequence + !!(packet->tcp_flags & TH_SYN);

    if (!side->started)
        side->first_sequence = sequence;
    side->started = true;

    uint32_t offset = sequence - side->first_sequence;

    /* An offset in the upper half lies before the start. */
    if (!packet->payload.left || (packet->tcp_flags & TH_RST) || offset > INT32_MAX ||
        extend(side, offset, packet->payload, packet->time))
        return;
    side->early = array_grow(side->early, side->early_count, sizeof *side->early);
    side->early[side->early_count] =
        (struct early_segment){offset, (uint32_t)side->early_count, packet->time, {0}};
    buffer_add(&side->early[side->early_count++].bytes, packet->payload.data, packet->payload.left);
}

/* The two versions of ICMP have one layout, and other numbers. */
static bool take_icmp_error(const struct flows *flows, const struct packet *packet)
{
    bool is_six = packet->protocol == IPPROTO_ICMPV6;
    struct cursor payload = packet->payload;
    struct icmphdr icmp;
    struct packet quoted = {0};

    if ((!is_six && packet->protocol != IPPROTO_ICMP) || !cursor_copy(&payload, &icmp, sizeof icmp))
        return false;
    if (icmp.type != (is_six ? ICMP6_DST_UNREACH : ICMP_DEST_UNREACH))
        return icmp.type == (is_six ? ICMP6_TIME_EXCEEDED : ICMP_TIME_EXCEEDED);
    if (packet_decode_quoted(payload, &quoted))
        settle(find(flows, &quoted),
               icmp.code == (is_six ? ICMP6_DST_UNREACH_NOPORT : ICMP_PORT_UNREACH)  ? FLOW_REFUSED
               : icmp.code == (is_six ? ICMP6_DST_UNREACH_ADMIN : ICMP_PKT_FILTERED) ? FLOW_BLOCKED
                                                                                     : FLOW_UNREACHABLE);
    return true;
}

/* What the guest's kernel says to find its neighbours and join groups. Like ARP, it makes no flow. */
static bool is_housekeeping(const struct packet *packet)
{
    uint8_t type = (uint8_t)cursor_little(packet->payload, 0, 1);

    return packet->protocol == IPPROTO_ICMPV6 &&
           (type == MLD_LISTENER_REPORT || type == MLD2_REPORT || type == ND_NEIGHBOR_SOLICIT) &&
           text_starts_with(packet->destination, "ff02:");
}

static bool reuses_ports(const struct flow *flow, const struct packet *packet)
{
    return (packet->tcp_flags & (TH_SYN | TH_ACK)) == TH_SYN &&
           packet->sequence + 1 != flow->sides[SENT].first_sequence;
}

static void take_packet(void *context, const struct packet *packet)
{
    struct flows *flows = context;
    struct flow *flow = find(flows, packet);

    if (packet->inbound ? take_icmp_error(flows, packet) || !flow : is_housekeeping(packet))
        return;
    if (packet->inbound)
        settle(flow, packet->tcp_flags & TH_RST ? FLOW_REFUSED : FLOW_ANSWERED);
    else if (!flow || reuses_ports(flow, packet))
        flow = begin(flows, packet);

    struct flow_side *side = &flow->sides[packet->inbound ? RECEIVED : SENT];

    if (packet->protocol == IPPROTO_TCP) {
        take_segment(side, packet);
        if (!flow->has_ended && (packet->tcp_flags & (TH_FIN | TH_RST))) {
            flow->has_ended = true;
            flow->was_ended_by_server = packet->inbound;
        }
    } else {
        stream_add(&side->stream, packet->payload, packet->time);
        side->bytes += packet->length;
    }
}

static int compare_segments(const void *left, const void *right)
{
    const struct early_segment *one = left, *other = right;

    if (one->offset != other->offset)
        return one->offset < other->offset ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

static void place_early_segments(struct flow_side *side)
{
    size_t counted = 0; /* the offset up to which the bytes after a gap have been counted */

    if (side->early_count)
        qsort(side->early, side->early_count, sizeof *side->early, compare_segments);
    for (size_t i = 0; i < side->early_count; i++) {
        struct early_segment *segment = &side->early[i];
        size_t end = segment->offset + segment->bytes.length;

        if (!extend(side, segment->offset, buffer_cursor(&segment->bytes), segment->time) && end > counted) {
            side->bytes += end - (counted > segment->offset ? counted : segment->offset);
            side->has_gap = true;
            counted = end;
        }
        buffer_free(&segment->bytes);
    }
    free(side->early);
    side->early = NULL;
}

bool flows_read(struct cursor file, struct flows *flows, struct error *error)
{
    bool ok = packets_read(file, take_packet, flows, error);

    for (size_t i = 0; i < flows->count; i++) {
        place_early_segments(&flows->items[i]->sides[SENT]);
        place_early_segments(&flows->items[i]->sides[RECEIVED]);
    }
    return ok;
}

static void leave_alone(void *flow)
{
    (void)flow;
}

void flows_free(struct flows *flows)
{
    tdestroy(flows->latest, leave_alone);
    for (size_t i = 0; i < flows->count; i++) {
        stream_free(&flows->items[i]->sides[SENT].stream);
        stream_free(&flows->items[i]->sides[RECEIVED].stream);
        free(flows->items[i]);
    }
    free(flows->items);
}
