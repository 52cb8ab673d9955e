/* Queries and their answers, and which name each address stood for. */
#include "capture/decode/dns.h"

#include <string.h>

#include "capture/decode/web/doh.h"
#include "common/limits.h"
#include "reports/network/talk.h"

struct resolution {
    const char *name;
    int64_t host_time;
};

static const char *name_of(const struct talk *talk, const ldns_pkt *message)
{
    return arena_bytes(talk->arena,
                       arena_take(talk->arena, dns_name_text(ldns_rr_owner(dns_question(message)))));
}

static const char *type_of(const struct talk *talk, const ldns_pkt *message)
{
    return arena_take(talk->arena, ldns_rr_type2str(ldns_rr_get_type(dns_question(message)))) ?: "";
}

static const char *key_of(const struct talk *talk, const ldns_pkt *message)
{
    return arena_printf(talk->arena, "%s %s", type_of(talk, message), name_of(talk, message));
}

/* `asked` has the flow's rows, by question. */
static bool take_query(const struct talk *talk, struct cursor bytes, int64_t time, GHashTable **asked)
{
    ldns_pkt *query = dns_parse(bytes, false);

    if (!query)
        return false;

    const char *key = key_of(talk, query);
    struct dns_query *row =
        talk_is_routine(talk, name_of(talk, query))
            ? NULL
            : talk_count(talk, &talk->model->network.dns, sizeof *row, xstrdup(key), time);

    if (row && row->at.count == 1)
        *row = (struct dns_query){row->at, name_of(talk, query), type_of(talk, query), "no_answer", NULL};
    map_set(talk->arena, asked, key, row);
    leaks_take_name(talk, arena_take(talk->arena, ldns_rdf2str(ldns_rr_owner(dns_question(query)))) ?: "");
    ldns_pkt_free(query);
    return true;
}

static void remember_name(const struct talk *talk, const char *address, const char *name, int64_t time)
{
    GPtrArray *known = map_get(talk->decoding->names, address);
    const struct resolution *last = list_at(known, list_count(known) - 1);

    if (!(last && text_is(last->name, name)) && list_count(known) < LIMIT_REPORT_NAMES)
        list_add(talk->arena, &known, NEW(talk->arena, struct resolution, name, time));
    map_set(talk->arena, &talk->decoding->names, address, known);
}

const char *dns_name_at(const struct decoding *decoding, const char *address, int64_t host_time)
{
    const GPtrArray *known = map_get(decoding->names, address);

    for (size_t i = list_count(known); i-- > 0;) {
        const struct resolution *resolution = list_at(known, i);

        if (resolution->host_time <= host_time)
            return resolution->name;
    }
    return NULL;
}

static void take_answer(const struct talk *talk, const ldns_rr *record, const char *name, int64_t time,
                        struct dns_query *row)
{
    char *data = dns_data_text(record);

    if (row && list_count(row->answers) < LIMIT_REPORT_ITEMS)
        list_include(talk->arena, &row->answers,
                     arena_escape(talk->arena, data, strnlen(data, LIMIT_REPORT_BODY_BYTES)), SIZE_MAX);
    if (ldns_rr_get_type(record) == LDNS_RR_TYPE_A || ldns_rr_get_type(record) == LDNS_RR_TYPE_AAAA)
        remember_name(talk, data, name, time);
    free(data);
}

static const char *result_of(const ldns_pkt *response)
{
    if (ldns_pkt_get_rcode(response) == LDNS_RCODE_NXDOMAIN)
        return "nxdomain";
    return ldns_pkt_get_rcode(response) == LDNS_RCODE_NOERROR ? "answered" : "failed";
}

static void take_response(const struct talk *talk, struct cursor bytes, int64_t time, GHashTable *asked)
{
    ldns_pkt *response = dns_parse(bytes, true);

    if (!response)
        return;

    struct dns_query *row = map_get(asked, key_of(talk, response));
    const ldns_rr_list *records = ldns_pkt_answer(response);
    const char *name = name_of(talk, response);

    if (row && !text_is(row->result, "answered"))
        row->result = result_of(response);
    for (size_t i = 0; i < ldns_rr_list_rr_count(records); i++)
        take_answer(talk, ldns_rr_list_rr(records, i), name, time, row);
    ldns_pkt_free(response);
}

bool decode_dns_datagrams(const struct talk *talk)
{
    const struct stream *sent = talk->sides[SENT], *received = talk->sides[RECEIVED];
    GHashTable *asked = NULL;
    bool is_dns = false;

    for (size_t i = 0; i < sent->parts; i++)
        is_dns |= take_query(talk, stream_part(sent, i), sent->marks[i].time, &asked);
    for (size_t i = 0; is_dns && i < received->parts; i++)
        take_response(talk, stream_part(received, i), received->marks[i].time, asked);

    return is_dns;
}

void decode_dns(const struct talk *talk)
{
    GHashTable *asked = NULL;
    struct cursor message;

    for (struct cursor rest = stream_whole(talk->sides[SENT]); dns_take(&rest, &message);)
        take_query(talk, message, talk->flow->time, &asked);
    for (struct cursor rest = stream_whole(talk->sides[RECEIVED]); dns_take(&rest, &message);)
        take_response(talk, message, talk->flow->time, asked);
}

bool decode_dns_exchange(const struct talk *talk, const struct http_exchange *exchange)
{
    struct doh doh = doh_read_request(exchange);
    struct buffer response = {0};
    GHashTable *asked = NULL;
    bool is_lookup = take_query(talk, buffer_cursor(&doh.query), exchange->time, &asked);

    if (is_lookup) {
        doh_read_response(&doh, buffer_cursor(&exchange->messages[RECEIVED].body), &response);
        take_response(talk, buffer_cursor(&response), exchange->time, asked);
    }
    buffer_free(&response);
    buffer_free(&doh.query);
    return is_lookup;
}
