/* The traffic. An address that the simulated internet made up is no indicator, so NOWHERE stands for it. */
#include <string.h>

#include "capture/internet/addresses.h"
#include "common/guest.h"
#include "reports/exports/sandbox/inside.h"

#define NOWHERE "0.0.0.0"
#define ECHO_REQUEST 8

static bool is_made_up(json_object *row, const char *address)
{
    return json_flag(row, "simulated") && text_fits_any(address, INTERNET_MADE_UP_ADDRESSES);
}

static const char *destination_of(json_object *row)
{
    return is_made_up(row, json_text(row, "dst")) ? NOWHERE : json_text(row, "dst");
}

static const char *source_of(json_object *row)
{
    return strchr(destination_of(row), ':') ? GUEST_ADDRESS6 : GUEST_ADDRESS;
}

static json_object *list_queries(json_object *ours, double started, json_object *addresses)
{
    json_object *queries = json_object_new_array();

    FOR_EACH_ROW (given, json_member(ours, "dns")) {
        json_object *query = ADD_ROW(queries, given, "request", "query", "type", "type"),
                    *answers = json_set_array(query, "answers");

        json_set(query, "first_seen", json_object_new_double(started + json_number(given, "t")));
        FOR_EACH_ROW (answer, json_flag(given, "simulated") ? NULL : json_member(given, "answers")) {
            json_set_text(ADD_ROW(answers, given, "type", "type"), "data", json_as_text(answer));
            if (json_text_is(given, "type", "A") &&
                !json_as_text(answer)[strspn(json_as_text(answer), "0123456789.")])
                json_set_text(addresses, json_text(given, "query"), json_as_text(answer));
        }
    }
    return queries;
}

static json_object *list_requests(json_object *ours, double started)
{
    json_object *requests = json_object_new_array();

    FOR_EACH_ROW (row, json_member(ours, "http")) {
        const char *after = strstr(json_text(row, "url"), "://"),
                   *path = after ? strchrnul(after + 3, '/') : "", *agent = "";
        struct buffer head = {0};

        buffer_printf(&head, "%s %s HTTP/1.1\r\n", json_text(row, "method"), path);
        FOR_EACH_ROW (header, json_member(row, "headers")) {
            buffer_printf(&head, "%s\r\n", json_as_text(header));
            agent = text_fits(json_as_text(header), "User-Agent: *")
                        ? json_as_text(header) + strlen("User-Agent: ")
                        : agent;
        }
        EXTEND(ADD_ROW(requests, row, "method", "method", "uri", "url", "host", "host", "port", "dport",
                       "body", "body", "count", "count"),
               AS("path", path), AS("user-agent", agent),
               AS("version", json_text_is(row, "version", "2") ? "2" : "1.1"),
               FORMAT("data", "%s\r\n", buffer_text(&head)), AS("dst", destination_of(row)),
               {"first_seen", json_object_new_double(started + json_number(row, "t"))});
        buffer_free(&head);
    }
    return requests;
}

static void add_flows(json_object *network, json_object *ours)
{
    json_object *dead = json_set_array(network, "dead_hosts"),
                *resolvers = json_set_array(network, "dns_servers");

    FOR_EACH_WORD (key, "tcp", "udp", "icmp")
        json_set_array(network, key);
    FOR_EACH_ROW (given, json_member(ours, "connections")) {
        const char *protocol = json_text_is(given, "proto", "icmpv6") ? "icmp" : json_text(given, "proto");

        if (!text_is(protocol, "tcp") && !text_is(protocol, "udp") && !text_is(protocol, "icmp"))
            continue;
        EXTEND(
            ADD_ROW(json_member(network, protocol), given, "dport", "dport", "time", "t", "hostname", "name"),
            AS("src", source_of(given)), AS("sport", json_int(given, "sport")),
            AS("dst", destination_of(given)), AS("offset", (int64_t)0),
            ONLY_IF(*protocol == 'i', "type", (int64_t)ECHO_REQUEST),
            ONLY_IF(*protocol == 'i', "data", json_text(given, "sent")));
        if (json_text_is(given, "service", "dns"))
            json_include_text(resolvers, destination_of(given));
        if (*protocol == 't' && text_fits_any(json_text(given, "result"), "no_answer refused unreachable")) {
            json_object *pair = json_append(dead, json_object_new_array());

            json_append_text(pair, destination_of(given));
            json_append(pair, json_object_get(json_member(given, "dport")));
        }
    }
}

json_object *cuckoo_describe_network(json_object *report, double started)
{
    json_object *ours = json_member(report, "network"), *addresses = json_object_new_object();
    json_object *network =
        OBJECT(AS("id", json_int(json_member(report, "run"), "task")),
               {"dns", list_queries(ours, started, addresses)}, {"http", list_requests(ours, started)});
    json_object *hosts = json_set_array(network, "hosts"), *domains = json_set_array(network, "domains");

    FOR_EACH_ROW (indicator, json_member(report, "iocs")) {
        if (text_fits(json_text(indicator, "type"), "ipv*"))
            json_append_text(hosts, json_text(indicator, "value"));
        else if (json_text_is(indicator, "type", "domain"))
            json_set_text(ADD_ROW(domains, indicator, "domain", "value"), "ip",
                          json_text(addresses, json_text(indicator, "value")));
    }
    add_flows(network, ours);
    json_object_put(addresses);
    return network;
}

/* The two formats name an alert's ends differently, and it has both names. */
json_object *cuckoo_describe_alerts(json_object *report, double started)
{
    json_object *alerts = json_object_new_array();

    FOR_EACH_ROW (row, json_member(json_member(report, "network"), "alerts"))
        EXTEND(
            ADD_ROW(alerts, row, "sid", "sid", "rev", "rev", "signature", "signature", "category", "category",
                    "severity", "severity", "protocol", "proto", "dst_port", "dport", "dstport", "dport"),
            AS("src_ip", source_of(row)), AS("srcip", source_of(row)), AS("dst_ip", destination_of(row)),
            AS("dstip", destination_of(row)), {"timestamp", sandbox_date(started + json_number(row, "t"))});
    return OBJECT({"alerts", alerts});
}
