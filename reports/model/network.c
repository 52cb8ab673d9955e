#include "reports/model/network.h"

#include <errno.h>
#include <string.h>

#include "capture/dns.h"
#include "common/limits.h"
#include "common/text.h"

#define DNS_PORT 53
#define MAPPED_PREFIX "::ffff:" /* an IPv4 address on an IPv6 socket */
#define ATTEMPTED "attempted"

struct network network_make(const struct processes *processes, json_object *clock_pairs)
{
    return (struct network){processes,
                            clock_pairs,
                            table_make(LIMIT_REPORT_CONNECTIONS),
                            table_make(LIMIT_REPORT_CONNECTIONS),
                            table_make(LIMIT_REPORT_NAMES),
                            json_object_new_object(),
                            json_object_new_object()};
}

void network_free(struct network *network)
{
    table_free(&network->connections);
    table_free(&network->listening);
    table_free(&network->dns);
    json_object_put(network->by_destination);
    json_object_put(network->tallies);
}

struct destination {
    struct protocol_name protocol;
    const char *address;
    int64_t port;
};

static char *destination_key(const struct destination *to)
{
    return xasprintf("%s %s %ld", to->protocol.text, to->address, to->port);
}

/* A scan repeats either its port or its address, so it cannot push out a connection that repeats neither. */
static bool has_room(struct network *network, const char *service, const char *address)
{
    int64_t for_service = table_tally(network->tallies, service);
    int64_t for_address = table_tally(network->tallies, address);

    return !table_is_crowded(&network->connections) ||
           (for_service < LIMIT_REPORT_REPEATS && for_address < LIMIT_REPORT_REPEATS);
}

/* A process of 0 is none that the monitor saw. */
static json_object *connection_row(struct network *network, const struct destination *to, int64_t process,
                                   int64_t time)
{
    char *place = destination_key(to), *key = xasprintf("%s %ld", place, process);
    char *service = xasprintf("%s %ld", to->protocol.text, to->port);
    json_object *row = table_row_if(&network->connections, key, has_room(network, service, to->address));

    if (!json_get(network->by_destination, place))
        json_put(network->by_destination, place, json_object_new_array());
    if (table_row_is_new(row)) {
        json_put_text(row, "proto", to->protocol.text);
        json_put_text(row, "dst", to->address);
        json_put_int(row, "dport", to->port);
        json_put(row, "process", process ? json_object_new_int64(process) : NULL);
        json_put_text(row, "result", ATTEMPTED);
        json_put(row, "t", processes_time(network->processes, time));
        json_append(json_get(network->by_destination, place), json_object_get(row));
    }
    free(service);
    free(key);
    free(place);
    return row;
}

/* Any other result, such as that of a connect which does not wait, leaves the capture to tell. */
static const char *name_result(int64_t result)
{
    switch (result) {
    case 0:
    case -EISCONN:
        return "connected";
    case -ECONNREFUSED:
        return "refused";
    case -ENETUNREACH:
    case -EHOSTUNREACH:
    case -EADDRNOTAVAIL:
        return "unreachable";
    default:
        return NULL;
    }
}

static void take_listener(struct network *network, const struct destination *at, int64_t process)
{
    char *key = xasprintf("%s %s %ld %ld", at->protocol.text, at->address, at->port, process);
    json_object *row = table_row(&network->listening, key);

    if (table_row_is_new(row)) {
        json_put_text(row, "proto", at->protocol.text);
        json_put_text(row, "address", at->address);
        json_put_int(row, "port", at->port);
        json_put_int(row, "process", process);
    }
    free(key);
}

static struct destination destination_of(json_object *event)
{
    unsigned protocol = (uint16_t)json_int(event, "protocol");
    bool has_ports = protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_SCTP ||
                     protocol == IPPROTO_MPTCP;
    struct destination to = {protocol_name(protocol), json_text(event, "address"),
                             has_ports ? (uint16_t)json_int(event, "port") : 0};

    if (text_starts_with(to.address, MAPPED_PREFIX) && strchr(to.address, '.'))
        to.address += strlen(MAPPED_PREFIX);
    return to;
}

void network_take_event(struct network *network, json_object *event)
{
    if (!json_get(event, "address"))
        return;

    struct destination to = destination_of(event);
    int64_t process = processes_id(network->processes, event), result = json_int(event, "result");

    if (json_text_is(event, "event", "listen")) {
        if (result == 0)
            take_listener(network, &to, process);
        return;
    }

    json_object *row = connection_row(network, &to, process, json_int(event, "time"));

    if (row && json_text_is(event, "event", "connected") && name_result(result) &&
        !json_text_is(row, "result", "connected"))
        json_put_text(row, "result", name_result(result));
}

/* The pairs are in the order of time, and each holds until the next. */
static int64_t guest_time(json_object *pairs, int64_t host_time)
{
    size_t low = 0, high = json_count(pairs);
    int64_t since, time;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        *(json_int(json_at(pairs, middle), "host") <= host_time ? &low : &high) = middle;
    }
    if (__builtin_sub_overflow(host_time, json_int(json_at(pairs, low), "host"), &since) ||
        __builtin_add_overflow(json_int(json_at(pairs, low), "guest"), since, &time))
        return 0;
    return time;
}

static void take_query(struct network *network, struct cursor payload)
{
    struct dns_question question;

    if (!dns_decode_query(payload, &question))
        return;

    char *key = xasprintf("%s %s", question.type, question.name);
    json_object *row = table_row(&network->dns, key);

    if (table_row_is_new(row)) {
        json_put_bytes(row, "query", question.name);
        json_put_text(row, "type", question.type);
        json_put(row, "answers", json_object_new_array());
    }
    free(key);
    free(question.name);
    free(question.type);
}

/* Air-gapped, every packet is the guest's and none is answered. One with no event is listed all the same. */
void network_take_packet(void *context, const struct packet *packet)
{
    struct network *network = context;
    struct destination to = {protocol_name(packet->protocol), packet->destination, packet->destination_port};
    char *key = destination_key(&to);

    if (!json_get(network->by_destination, key))
        connection_row(network, &to, 0, guest_time(network->clock_pairs, packet->time));

    json_object *rows = json_get(network->by_destination, key);

    for (size_t i = 0; i < json_count(rows); i++)
        if (json_text_is(json_at(rows, i), "result", ATTEMPTED))
            json_put_text(json_at(rows, i), "result", "no_answer");
    json_put(network->by_destination, key, json_object_new_array());
    free(key);
    if (packet->protocol == IPPROTO_UDP && packet->destination_port == DNS_PORT)
        take_query(network, packet->payload);
}

json_object *network_finish(const struct network *network)
{
    json_object *section = json_object_new_object();

    json_put(section, "dns", json_object_get(network->dns.rows));
    json_put(section, "connections", json_object_get(network->connections.rows));
    json_put(section, "http", json_object_new_array());
    json_put(section, "tls", json_object_new_array());
    json_put(section, "listening", json_object_get(network->listening.rows));
    return section;
}
