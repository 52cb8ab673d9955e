/* The facts about the network, from the report's lists. */
#include <string.h>

#include "common/guest.h"
#include "common/text.h"
#include "reports/observation/observer.h"

#define MAX_REPEATS 200

static void copy_fields(struct fact *fact, json_object *row, const char *const *pairs)
{
    for (; *pairs; pairs += 2) {
        json_object *value = json_member(row, pairs[1]);

        for (size_t i = 0; value && i < one_or_many_count(value); i++)
            field_add(fact->fields, pairs[0], json_object_get_string(one_or_many_at(value, i)));
    }
}

#define COPY(fact, row, ...) copy_fields(fact, row, (const char *[]){__VA_ARGS__, NULL})

static void describe_connection(struct fact *fact, json_object *row, json_object *place)
{
    COPY(fact, row, "DestinationIp", "dst", "DestinationPort", "dport", "DestinationHostname", "name",
         "Protocol", "proto", "Service", "service", "Result", "result", "Sent", "sent", "BytesSent",
         "bytes_sent");
    field_add_flag(fact->fields, "Initiated", true);
    field_add_flag(fact->fields, "DestinationIsIpv6", strchr(json_text(row, "dst"), ':'));
    field_add(fact->fields, "SourceIp", GUEST_ADDRESS);
    fact_cite(fact, "/network/connections", place, "%s to %s port %ld", json_text(row, "proto"),
              json_text(row, json_member(row, "name") ? "name" : "dst"), json_int(row, "dport"));
}

static void describe_listener(struct fact *fact, json_object *row, json_object *place)
{
    COPY(fact, row, "SourceIp", "address", "SourcePort", "port", "Protocol", "proto");
    fact_cite(fact, "/network/listening", place, "listened on %s port %ld", json_text(row, "proto"),
              json_int(row, "port"));
}

static void describe_scan(struct fact *fact, json_object *row, json_object *place)
{
    COPY(fact, row, "DestinationIp", "dst", "DestinationPort", "dport", "Protocol", "proto", "Targets",
         "targets");
    if (json_member(row, "dst"))
        fact_cite(fact, "/network/scans", place, "tried %ld ports of %s", json_int(row, "targets"),
                  json_text(row, "dst"));
    else
        fact_cite(fact, "/network/scans", place, "tried %ld addresses on port %ld", json_int(row, "targets"),
                  json_int(row, "dport"));
}

static void describe_query(struct fact *fact, json_object *row, json_object *place)
{
    COPY(fact, row, "QueryName", "query", "query", "query", "QueryResults", "answers", "answer", "answers",
         "QueryStatus", "result", "record_type", "type", "DestinationIp", "dst");
    fact_cite(fact, "/network/dns", place, "looked up %s", json_text(row, "query"));
}

static void describe_request(struct fact *fact, json_object *row, json_object *place)
{
    static const char *const headers[][2] = {
        {"c-useragent", "User-Agent: *"}, {"cs-cookie", "Cookie: *"}, {"cs-referrer", "Referer: *"}};
    const char *url = json_text(row, "url"), *host = strstr(url, "://");
    const char *path = host ? host + 3 + strcspn(host + 3, "/") : "";
    char *file = xasprintf("%.*s", (int)strcspn(path, "?"), path);
    const char *dot = strrchr(basename(file), '.');

    COPY(fact, row, "c-uri", "url", "cs-method", "method", "cs-host", "host", "cs-bytes", "body_size",
         "sc-status", "status", "dst_ip", "dst", "dst_port", "dport", "Body", "body");
    field_add(fact->fields, "c-uri-query", path);
    field_add(fact->fields, "c-uri-extension", dot ? dot + 1 : "");
    for (size_t i = 0; i < json_count(json_member(row, "headers")); i++) {
        const char *header = json_as_text(json_at(json_member(row, "headers"), i));

        for (size_t kind = 0; kind < COUNT_OF(headers); kind++)
            if (text_fits(header, headers[kind][1]))
                field_add(fact->fields, headers[kind][0], header + strlen(headers[kind][1]) - 1);
    }
    fact_cite(fact, "/network/http", place, "%s %s", json_text(row, "method"), url);
    free(file);
}

static const struct list {
    const char *key;
    enum source source;
    void (*describe)(struct fact *fact, json_object *row, json_object *place);
} lists[] = {{"connections", SOURCE_CONNECTION, describe_connection},
             {"listening", SOURCE_LISTEN, describe_listener},
             {"scans", SOURCE_SCAN, describe_scan},
             {"dns", SOURCE_DNS, describe_query},
             {"http", SOURCE_HTTP, describe_request}};

/* A row stands for its repeats, which are spread evenly from its first time to its last. */
static void observe_row(struct observer *observer, const struct list *list, json_object *row, size_t index)
{
    json_object *place = json_object_new_int64((int64_t)index);
    int64_t count = json_int(row, "count") < 1             ? 1
                    : json_int(row, "count") < MAX_REPEATS ? json_int(row, "count")
                                                           : MAX_REPEATS;
    double first = json_number(row, "t");
    double last = json_member(row, "t_last") ? json_number(row, "t_last") : first;

    for (int64_t i = 0; i < count; i++) {
        double time = first + (i ? (last - first) * (double)i / (double)(count - 1) : 0);
        struct fact fact =
            fact_begin(observer, list->source, json_int(row, "process"), json_seconds((int64_t)(time * 1e9)));

        list->describe(&fact, row, place);
        fact_submit(observer, &fact);
    }
    json_object_put(place);
}

void observe_network(struct observer *observer)
{
    for (const struct list *list = lists; list < lists + COUNT_OF(lists); list++) {
        json_object *rows = json_member(observer->behaviour->network, list->key);

        for (size_t i = 0; i < json_count(rows); i++)
            observe_row(observer, list, json_at(rows, i), i);
    }
}
