/* Queries and their answers, and which name each address stood for. */
#include "capture/decode/dns.h"

#include <string.h>

#include "common/limits.h"
#include "reports/network/talk.h"

#define NO_ANSWER "no_answer"

static char *key_of(const ldns_pkt *message, char **name, char **type)
{
    *name = dns_name_text(ldns_rr_owner(dns_question(message)));
    *type = ldns_rr_type2str(ldns_rr_get_type(dns_question(message)));
    if (!*type)
        abort();
    return xasprintf("%s %s", *type, *name);
}

/* `asked` has the flow's rows, by question. */
static bool take_query(const struct talk *talk, struct cursor bytes, int64_t time, json_object *asked)
{
    ldns_pkt *query = dns_parse(bytes, false);
    json_object *row;
    char *name, *type;

    if (!query)
        return false;

    char *key = key_of(query, &name, &type);

    if (talk_add_row(talk, LIST_DNS, key, time, &row)) {
        json_set_bytes(row, "query", name);
        json_set_text(row, "type", type);
        json_set_text(row, "result", NO_ANSWER);
        json_set(row, "answers", json_object_new_array());
    }
    json_set(asked, key, json_object_get(row));
    free(key);
    free(type);
    free(name);
    ldns_pkt_free(query);
    return true;
}

static void remember_name(struct decoding *decoding, const char *address, const char *name, int64_t time)
{
    json_object *pairs = json_member(decoding->names, address), *text = json_bytes(name, strlen(name));
    bool same = json_object_equal(json_at(pairs, json_count(pairs) - 1), text);

    if (!pairs)
        pairs = json_set(decoding->names, address, json_object_new_array());
    if (!same && json_count(pairs) < 2UL * LIMIT_REPORT_NAMES) {
        json_append(pairs, json_object_new_int64(time));
        json_append(pairs, json_object_get(text));
    }
    json_object_put(text);
}

const char *dns_name_at(const struct decoding *decoding, const char *address, int64_t host_time)
{
    json_object *pairs = json_member(decoding->names, address);

    for (size_t i = json_count(pairs); i > 0; i -= 2)
        if (json_object_get_int64(json_at(pairs, i - 2)) <= host_time)
            return json_as_text(json_at(pairs, i - 1));
    return NULL;
}

static void take_answer(const struct talk *talk, const ldns_rr *record, const char *name, int64_t time,
                        json_object *answers)
{
    char *data = dns_data_text(record);
    json_object *text = json_bytes(data, strnlen(data, LIMIT_REPORT_BODY_BYTES));

    if (answers && json_count(answers) < LIMIT_REPORT_ITEMS)
        json_include_text(answers, json_as_text(text));
    if (ldns_rr_get_type(record) == LDNS_RR_TYPE_A || ldns_rr_get_type(record) == LDNS_RR_TYPE_AAAA)
        remember_name(talk->decoding, data, name, time);
    json_object_put(text);
    free(data);
}

static const char *result_of(const ldns_pkt *response)
{
    if (ldns_pkt_get_rcode(response) == LDNS_RCODE_NXDOMAIN)
        return "nxdomain";
    return ldns_pkt_get_rcode(response) == LDNS_RCODE_NOERROR ? "answered" : "failed";
}

static void take_response(const struct talk *talk, struct cursor bytes, int64_t time, json_object *asked)
{
    ldns_pkt *response = dns_parse(bytes, true);
    char *name, *type;

    if (!response)
        return;

    char *key = key_of(response, &name, &type);
    json_object *row = json_member(asked, key);
    const ldns_rr_list *records = ldns_pkt_answer(response);

    if (row && !json_text_is(row, "result", "answered"))
        json_set_text(row, "result", result_of(response));
    for (size_t i = 0; i < ldns_rr_list_rr_count(records); i++)
        take_answer(talk, ldns_rr_list_rr(records, i), name, time, json_member(row, "answers"));
    free(key);
    free(type);
    free(name);
    ldns_pkt_free(response);
}

bool decode_dns_datagrams(const struct talk *talk)
{
    const struct stream *sent = talk->sides[SENT], *received = talk->sides[RECEIVED];
    json_object *asked = json_object_new_object();
    bool is_dns = false;

    for (size_t i = 0; i < sent->parts; i++)
        is_dns |= take_query(talk, stream_part(sent, i), sent->marks[i].time, asked);
    for (size_t i = 0; is_dns && i < received->parts; i++)
        take_response(talk, stream_part(received, i), received->marks[i].time, asked);
    json_object_put(asked);
    return is_dns;
}

void decode_dns(const struct talk *talk)
{
    json_object *asked = json_object_new_object();
    struct cursor message;

    for (struct cursor rest = stream_whole(talk->sides[SENT]); dns_take(&rest, &message);)
        take_query(talk, message, talk->flow->time, asked);
    for (struct cursor rest = stream_whole(talk->sides[RECEIVED]); dns_take(&rest, &message);)
        take_response(talk, message, talk->flow->time, asked);
    json_object_put(asked);
}
