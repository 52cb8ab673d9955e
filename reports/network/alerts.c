/*
 * Has Suricata read the capture. It cannot use TLS keys, so each clear text goes before the capture as a
 * plain connection of its own, from a second address of the guest's.
 */
#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <pcap/pcap.h>
#include <string.h>

#include "common/clock.h"
#include "common/guest.h"
#include "common/limits.h"
#include "reports/network/talk.h"

#define CLEAR_ADDRESS "10.24.0.18"
#define CLEAR_ADDRESS6 GUEST_NETWORK6 "18"
#define FIRST_CLEAR_PORT 1024 /* each clear text has the next source port */
#define SEGMENT_BYTES (16 * KIB)
#define HTTPS_PORT 443
#define HTTP_PORT 80

struct writing {
    struct buffer *file;
    const struct flow *flow;
    uint16_t ports[DIRECTIONS]; /* of the one who sends in that direction */
    uint32_t sequences[DIRECTIONS];
};

static void add_ip_header(struct buffer *packet, const struct flow *flow, int direction, size_t length)
{
    bool is_six = strchr(flow->address, ':');
    const char *ends[] = {is_six ? CLEAR_ADDRESS6 : CLEAR_ADDRESS, flow->address};
    struct ip four = {.ip_v = 4,
                      .ip_hl = 5,
                      .ip_len = htons((uint16_t)(sizeof four + length)),
                      .ip_ttl = 64,
                      .ip_p = IPPROTO_TCP};
    struct ip6_hdr six = {.ip6_flow = htonl(6U << 28),
                          .ip6_plen = htons((uint16_t)length),
                          .ip6_nxt = IPPROTO_TCP,
                          .ip6_hlim = 64};

    inet_pton(is_six ? AF_INET6 : AF_INET, ends[direction], is_six ? (void *)&six.ip6_src : &four.ip_src);
    inet_pton(is_six ? AF_INET6 : AF_INET, ends[!direction], is_six ? (void *)&six.ip6_dst : &four.ip_dst);
    buffer_add(packet, &(struct ether_header){.ether_type = htons(is_six ? ETHERTYPE_IPV6 : ETHERTYPE_IP)},
               ETH_HLEN);
    buffer_add(packet, is_six ? (void *)&six : &four, is_six ? sizeof six : sizeof four);
}

static void add_segment(struct writing *writing, int direction, uint8_t flags, struct cursor payload)
{
    struct tcphdr header = {.th_sport = htons(writing->ports[direction]),
                            .th_dport = htons(writing->ports[!direction]),
                            .th_seq = htonl(writing->sequences[direction]),
                            .th_ack = htonl(writing->sequences[!direction]),
                            .th_off = 5,
                            .th_flags = flags,
                            .th_win = UINT16_MAX};
    struct buffer packet = {0};

    add_ip_header(&packet, writing->flow, direction, sizeof header + payload.left);
    buffer_add(&packet, &header, sizeof header);
    buffer_add(&packet, payload.data, payload.left);

    uint32_t record[] = {(uint32_t)(writing->flow->time / SECOND),
                         (uint32_t)(writing->flow->time % SECOND / 1000), (uint32_t)packet.length,
                         (uint32_t)packet.length};

    buffer_add(writing->file, record, sizeof record);
    buffer_add(writing->file, packet.data, packet.length);
    writing->sequences[direction] += (uint32_t)payload.left + !!(flags & (TH_SYN | TH_FIN));
    buffer_free(&packet);
}

static void begin_file(struct buffer *file)
{
    if (!file->length)
        buffer_add(file,
                   &(struct pcap_file_header){0xa1b2c3d4, PCAP_VERSION_MAJOR, PCAP_VERSION_MINOR, 0, 0,
                                              UINT16_MAX, DLT_EN10MB},
                   sizeof(struct pcap_file_header));
}

/* Public rules look for HTTP on its own port. */
void alerts_add_clear_text(const struct talk *talk)
{
    struct decoding *decoding = talk->decoding;
    struct writing writing = {&decoding->clear_capture,
                              talk->flow,
                              {(uint16_t)(FIRST_CLEAR_PORT + list_count(decoding->clear_flows)),
                               talk->flow->port == HTTPS_PORT ? HTTP_PORT : talk->flow->port},
                              {0}};
    struct cursor nothing = cursor_of_text("");

    if (!talk->model->evidence->detect || !(talk->sides[SENT]->parts || talk->sides[RECEIVED]->parts) ||
        writing.ports[SENT] == UINT16_MAX ||
        writing.file->length > LIMIT_CLEAR_TEXT_BYTES + LIMIT_CAPTURE_BYTES)
        return;
    list_add(talk->arena, &decoding->clear_flows, talk->flow);
    begin_file(writing.file);
    add_segment(&writing, SENT, TH_SYN, nothing);
    add_segment(&writing, RECEIVED, TH_SYN | TH_ACK, nothing);
    add_segment(&writing, SENT, TH_ACK, nothing);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        for (struct cursor rest = stream_whole(talk->sides[direction]); rest.left;
             rest = cursor_from(rest, SEGMENT_BYTES)) {
            add_segment(&writing, direction, TH_ACK | TH_PUSH, cursor_first(rest, SEGMENT_BYTES));
            add_segment(&writing, !direction, TH_ACK, nothing);
        }
    }
    add_segment(&writing, SENT, TH_FIN | TH_ACK, nothing);
    add_segment(&writing, RECEIVED, TH_FIN | TH_ACK, nothing);
    add_segment(&writing, SENT, TH_ACK, nothing);
}

/* Suricata spells out every zero of an IPv6 address. */
static const char *address_in(struct arena *arena, json_object *line, const char *key)
{
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];

    return arena_bytes(arena, inet_pton(AF_INET6, json_text(line, key), &address) == 1
                                  ? inet_ntop(AF_INET6, &address, text, sizeof text)
                                  : json_text(line, key));
}

/* Its `dst` is NULL if the traffic was the analyst's. */
static struct endpoint place_of(const struct decoding *decoding, json_object *line)
{
    const struct model *model = decoding->model;
    const char *ends[] = {address_in(model->arena, line, "src_ip"),
                          address_in(model->arena, line, "dest_ip")};
    int64_t ports[] = {json_int(line, "src_port"), json_int(line, "dest_port")};
    bool own = text_fits_any(ends[1], GUEST_ADDRESS " " GUEST_ADDRESS6 " " CLEAR_ADDRESS " " CLEAR_ADDRESS6);
    const struct flow *clear = text_fits_any(ends[own], CLEAR_ADDRESS " " CLEAR_ADDRESS6)
                                   ? list_at(decoding->clear_flows, (size_t)ports[own] - FIRST_CLEAR_PORT)
                                   : NULL;
    struct endpoint at = {.proto =
                              arena_bytes(model->arena, arena_lower(model->arena, json_text(line, "proto"))),
                          .dst = ends[!own],
                          .dport = clear ? clear->port : ports[!own],
                          .process = &no_process,
                          .encrypted = clear != NULL,
                          .simulated = text_is(model->record.net, "simulated")};

    if (!clear && analyst_made_flow(&model->analyst, text_is(at.proto, "tcp") ? IPPROTO_TCP : IPPROTO_UDP,
                                    at.dst, (uint16_t)at.dport, (uint16_t)ports[own]))
        at.dst = NULL;
    return at;
}

static void find_maker(const struct traffic *network, struct endpoint *at)
{
    FOR_EACH (const struct connection, row, network->connections) {
        if (row->at.dport == at->dport && text_is(row->at.dst, at->dst)) {
            at->process = row->at.process;
            at->time = row->at.time;
            return;
        }
    }
}

static void take_alert(const struct decoding *decoding, json_object *line)
{
    struct model *model = decoding->model;
    struct arena *arena = model->arena;
    json_object *rule = json_member(line, "alert"), *more = json_member(rule, "metadata");
    struct endpoint at = place_of(decoding, line);
    struct alert *row = !at.dst
                            ? NULL
                            : table_row(arena, &model->network.alerts,
                                        arena_printf(arena, "%ld %s %ld %d", json_int(rule, "signature_id"),
                                                     at.dst, at.dport, at.encrypted),
                                        sizeof *row, LIMIT_REPORT_EXCHANGES);

    if (row && !row->at.count) {
        find_maker(&model->network, &at);
        *row = (struct alert){
            at,
            json_int(rule, "signature_id"),
            json_int(rule, "rev"),
            json_int(rule, "severity"),
            arena_bytes(arena, json_text(rule, "signature")),
            arena_bytes(arena, json_text(rule, "category")),
            arena_bytes(arena, json_as_text(json_at(json_member(more, "signature_severity"), 0))),
            NULL};
        FOR_EACH_ROW (technique, json_member(more, "mitre_technique_id"))
            list_include(arena, &row->attack, arena_bytes(arena, json_as_text(technique)),
                         LIMIT_REPORT_EVIDENCE);
    }
    if (row)
        row->at.count++;
}

static void take_line(const struct decoding *decoding, struct cursor text)
{
    struct model *model = decoding->model;
    json_object *line = json_parse_object(text.data, text.left);
    const char *complaint = json_text(json_member(line, "engine"), "message"),
               *rule = strstr(complaint, "error parsing signature");

    if (json_member(line, "alert"))
        take_alert(decoding, line);
    else if (rule)
        list_include(model->arena, &model->network.refused_rules,
                     arena_escape(model->arena, rule, strnlen(rule, 200)), LIMIT_REPORT_ITEMS);
    else if (!line || json_member(line, "error"))
        list_include(model->arena, &model->unchecked,
                     line ? arena_text(model->arena, json_text(line, "error"))
                          : "Suricata had more to say than is read",
                     SIZE_MAX);
    json_object_put(line);
}

void alerts_finish(struct decoding *decoding)
{
    const struct evidence *evidence = decoding->model->evidence;
    struct cursor packets = cursor_from(evidence->capture, sizeof(struct pcap_file_header));

    if (!evidence->detect || !packets.left)
        return;
    begin_file(&decoding->clear_capture);
    buffer_add(&decoding->clear_capture, packets.data, packets.left);

    struct cursor lines = evidence->detect(buffer_cursor(&decoding->clear_capture));

    for (struct cursor rest = lines; rest.left;)
        take_line(decoding, cursor_take_line(&rest));
    evidence->release(lines);
    buffer_free(&decoding->clear_capture);
    if (decoding->model->network.alerts.omitted)
        list_add(decoding->model->arena, &decoding->model->unchecked,
                 "Suricata raised more alerts than are listed");
}
