/* The facts about the network, from the model's lists. Each row starts with its endpoint. */
#include <string.h>

#include "common/clock.h"
#include "common/guest.h"
#include "reports/observation/observer.h"

#define MAX_REPEATS 200

/* Each of these returns the words that cite the row. */
static const char *describe_connection(struct fact *fact, const void *row)
{
    const struct connection *connection = row;
    const struct endpoint *at = row;

    fact_add(fact, FIELD_DESTINATION_IP, at->dst);
    fact_add_number(fact, FIELD_DESTINATION_PORT, at->dport);
    fact_add(fact, FIELD_DESTINATION_HOSTNAME, connection->name);
    fact_add(fact, FIELD_PROTOCOL, at->proto);
    fact_add(fact, FIELD_SERVICE, connection->service);
    fact_add(fact, FIELD_RESULT, connection_result_name(connection->result));
    fact_add(fact, FIELD_SENT, connection->sent);
    fact_add_number(fact, FIELD_BYTES_SENT, connection->bytes_sent);
    fact_add_flag(fact, FIELD_INITIATED, true);
    fact_add_flag(fact, FIELD_DESTINATION_IS_IPV6, strchr(at->dst, ':'));
    fact_add(fact, FIELD_SOURCE_IP, strchr(at->dst, ':') ? GUEST_ADDRESS6 : GUEST_ADDRESS);
    return arena_printf(fact->arena, "%s to %s port %ld", at->proto, connection->name ?: at->dst, at->dport);
}

static const char *describe_listener(struct fact *fact, const void *row)
{
    const struct endpoint *at = row;

    fact_add(fact, FIELD_SOURCE_IP, at->dst);
    fact_add_number(fact, FIELD_SOURCE_PORT, at->dport);
    fact_add(fact, FIELD_PROTOCOL, at->proto);
    return arena_printf(fact->arena, "listened on %s port %ld", at->proto, at->dport);
}

static const char *describe_scan(struct fact *fact, const void *row)
{
    const struct scan *scan = row;

    fact_add(fact, FIELD_DESTINATION_IP, scan->at.dst);
    if (!scan->at.dst)
        fact_add_number(fact, FIELD_DESTINATION_PORT, scan->at.dport);
    fact_add(fact, FIELD_PROTOCOL, scan->at.proto);
    fact_add_number(fact, FIELD_TARGETS, scan->targets);
    return arena_printf(fact->arena, "tried %s", scan_describe(fact->arena, scan));
}

static const char *describe_query(struct fact *fact, const void *row)
{
    const struct dns_query *query = row;

    fact_add(fact, FIELD_QUERY_NAME, query->query);
    fact_add(fact, FIELD_QUERY, query->query);
    fact_add(fact, FIELD_QUERY_STATUS, query->result);
    fact_add(fact, FIELD_RECORD_TYPE, query->type);
    fact_add(fact, FIELD_DESTINATION_IP, query->at.dst);
    FOR_EACH (const char, answer, query->answers) {
        fact_add(fact, FIELD_QUERY_RESULTS, answer);
        fact_add(fact, FIELD_ANSWER, answer);
    }
    return arena_printf(fact->arena, "looked up %s", query->query);
}

static const char *describe_request(struct fact *fact, const void *row)
{
    static const struct {
        enum field field;
        const char *pattern;
    } headers[] = {
        {FIELD_USER_AGENT, "User-Agent: *"}, {FIELD_COOKIE, "Cookie: *"}, {FIELD_REFERRER, "Referer: *"}};
    const struct http_request *request = row;
    const char *host = strstr(request->url, "://"), *path = host ? host + 3 + strcspn(host + 3, "/") : "";
    const char *dot = strrchr(basename(arena_take(fact->arena, g_strndup(path, strcspn(path, "?")))), '.');

    fact_add(fact, FIELD_URI, request->url);
    fact_add(fact, FIELD_METHOD, request->method);
    fact_add(fact, FIELD_HOST, request->host);
    fact_add_number(fact, FIELD_BYTES, request->body_size);
    if (request->status)
        fact_add_number(fact, FIELD_STATUS, request->status);
    fact_add(fact, FIELD_DST_IP, request->at.dst);
    fact_add_number(fact, FIELD_DST_PORT, request->at.dport);
    fact_add(fact, FIELD_BODY, request->body);
    fact_add(fact, FIELD_URI_QUERY, path);
    fact_add(fact, FIELD_URI_EXTENSION, dot ? dot + 1 : NULL);
    FOR_EACH (const char, header, request->headers) {
        fact_add(fact, FIELD_HEADERS, header);
        for (size_t i = 0; i < COUNT_OF(headers); i++)
            if (text_fits(header, headers[i].pattern))
                fact_add(fact, headers[i].field, header + strlen(headers[i].pattern) - 1);
    }
    fact_add_flag(fact, FIELD_FRONTED, request->is_fronted);
    return arena_printf(fact->arena, "%s %s", request->method, request->url);
}

/* A row stands for its repeats, which are spread evenly from its first time to its last. */
static void observe_list(struct observer *observer, const GPtrArray *rows, const char *pointer,
                         enum source source, const char *(*describe)(struct fact *, const void *))
{
    for (size_t index = 0; index < list_count(rows); index++) {
        const struct endpoint *at = list_at(rows, index);
        struct fact *fact = observer_begin(observer, source, at->process, at->time);
        int64_t count = CLAMP(at->count, 1, MAX_REPEATS);
        double first = (double)at->time / SECOND, last = (double)MAX(at->time, at->last_time) / SECOND;

        fact->subject = (struct subject){pointer, (int64_t)index, {describe(fact, at)}};
        for (int64_t i = 0; i < count; i++) {
            fact->time =
                (int64_t)((first + (i ? (last - first) * (double)i / (double)(count - 1) : 0)) * SECOND);
            observer_submit(observer);
        }
    }
}

static void observe_leaks(struct observer *observer)
{
    int64_t index = 0;

    FOR_EACH (const struct leak, leak, observer->model->leaks.rows) {
        struct fact *fact = observer_begin(observer, SOURCE_LEAK, leak->process, leak->time);

        fact_add(fact, FIELD_TARGET_FILENAME, leak->bait->path);
        fact_add(fact, FIELD_BAIT, leak->bait->kind);
        fact_add(fact, FIELD_DESTINATION_HOSTNAME, leak->destination);
        fact_add(fact, FIELD_SERVICE, leak->channel);
        fact_add(fact, FIELD_ENCODING, leak->encoding);
        fact->subject = (struct subject){"/leaks",
                                         index++,
                                         {arena_printf(fact->arena, "%s sent %s to %s over %s",
                                                       *leak->process->program.file && !leak->process->phase
                                                           ? path_name(leak->process->program.file)
                                                           : "it",
                                                       leak->bait->path, leak->destination, leak->channel),
                                          leak->encoding ? ", under " : "", leak->encoding}};
        observer_submit(observer);
    }
}

void observe_network(struct observer *observer)
{
    const struct traffic *network = &observer->model->network;

    observe_list(observer, network->connections, "/network/connections", SOURCE_CONNECTION,
                 describe_connection);
    observe_list(observer, network->listening.rows, "/network/listening", SOURCE_LISTEN, describe_listener);
    observe_list(observer, network->scans.rows, "/network/scans", SOURCE_SCAN, describe_scan);
    observe_list(observer, network->dns.rows, "/network/dns", SOURCE_DNS, describe_query);
    observe_list(observer, network->http.rows, "/network/http", SOURCE_HTTP, describe_request);
    observe_leaks(observer);
}
