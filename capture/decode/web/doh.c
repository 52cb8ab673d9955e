#include "capture/decode/web/doh.h"

#include <glib.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/json.h"
#include "common/text.h"

static void add_message(ldns_pkt *message, struct buffer *bytes)
{
    uint8_t *wire = NULL;
    size_t length;

    if (ldns_pkt2wire(&wire, message, &length) == LDNS_STATUS_OK)
        buffer_add(bytes, wire, length);
    free(wire);
    ldns_pkt_free(message);
}

static void add_encoded_query(const char *text, struct buffer *query)
{
    char *padded = g_strdelimit(g_strdelimit(xasprintf("%s====", text), "-", '+'), "_", '/');
    gsize length = 0;

    padded[(strlen(text) + 3) / 4 * 4] = '\0';

    guchar *bytes = g_base64_decode(padded, &length);

    buffer_add(query, bytes, length);
    g_free(bytes);
    free(padded);
}

static void add_named_query(const char *name, const char *type, struct buffer *query)
{
    ldns_rr_type number =
        g_ascii_isdigit(*type) ? (uint16_t)strtoul(type, NULL, 10) : ldns_get_rr_type_by_name(type);
    ldns_pkt *message;

    if (number &&
        ldns_pkt_query_new_frm_str(&message, name, number, LDNS_RR_CLASS_IN, LDNS_RD) == LDNS_STATUS_OK)
        add_message(message, query);
}

struct doh doh_read_request(const struct http_exchange *exchange)
{
    const struct http_message *request = &exchange->messages[SENT];
    const char *mark = strchr(exchange->target, '?');
    GHashTable *parameters =
        mark ? g_uri_parse_params(mark + 1, -1, "&", G_URI_PARAMS_PARSE_RELAXED, NULL) : NULL;
    const char *encoded = parameters ? g_hash_table_lookup(parameters, "dns") : NULL,
               *name = parameters ? g_hash_table_lookup(parameters, "name") : NULL;
    struct doh doh = {.is_json = name && (text_fits_any(exchange->target, "*/resolve?* */dns-query?*") ||
                                          strstr(http_header(request, "Accept"), DOH_JSON_TYPE))};

    if (doh.is_json)
        add_named_query(name, g_hash_table_lookup(parameters, "type") ?: "A", &doh.query);
    else if (encoded)
        add_encoded_query(encoded, &doh.query);
    else if (text_fits(http_header(request, "Content-Type"), DOH_MESSAGE_TYPE))
        buffer_add(&doh.query, request->body.data, request->body.length);
    if (parameters)
        g_hash_table_unref(parameters);

    ldns_pkt *query = dns_parse(buffer_cursor(&doh.query), false);

    if (!query)
        buffer_free(&doh.query);
    ldns_pkt_free(query);
    return doh;
}

void doh_read_response(const struct doh *doh, struct cursor body, struct buffer *message)
{
    if (!doh->is_json) {
        buffer_add(message, body.data, body.left);
        return;
    }

    json_object *given = body.left <= UINT16_MAX ? json_parse_object(body.data, body.left) : NULL;
    ldns_pkt *response = given ? dns_parse(buffer_cursor(&doh->query), false) : NULL;

    FOR_EACH_ROW (row, response ? json_member(given, "Answer") : NULL) {
        char *line = xasprintf("%s 0 IN TYPE%u %s", json_text(row, "name"), (uint16_t)json_int(row, "type"),
                               json_text(row, "data"));
        ldns_rr *record;

        if (ldns_rr_new_frm_str(&record, line, 0, NULL, NULL) == LDNS_STATUS_OK)
            ldns_pkt_push_rr(response, LDNS_SECTION_ANSWER, record);
        free(line);
    }
    if (response) {
        ldns_pkt_set_qr(response, true);
        ldns_pkt_set_rcode(response, json_int(given, "Status") & LDNS_RCODE_MASK);
        add_message(response, message);
    }
    json_object_put(given);
}

static json_object *describe_record(json_object *list, const ldns_rr *record)
{
    json_object *row = json_append_object(list);
    char *name = ldns_rdf2str(ldns_rr_owner(record));

    json_set_bytes(row, "name", name);
    json_set_int(row, "type", ldns_rr_get_type(record));
    free(name);
    return row;
}

static void describe_response(const ldns_pkt *response, json_object *described)
{
    const ldns_rr_list *records = ldns_pkt_answer(response);

    json_set_int(described, "Status", ldns_pkt_get_rcode(response));
    FOR_EACH_WORD (flag, "TC", "RD", "RA", "AD", "CD")
        json_set_flag(described, flag, *flag == 'R');
    describe_record(json_set_array(described, "Question"), dns_question(response));
    for (size_t i = 0; i < ldns_rr_list_rr_count(records); i++) {
        const ldns_rr *record = ldns_rr_list_rr(records, i);
        json_object *row =
            describe_record(json_member(described, "Answer") ?: json_set_array(described, "Answer"), record);
        char *data = dns_data_text(record);

        json_set_int(row, "TTL", ldns_rr_ttl(record));
        json_set_bytes(row, "data", data);
        free(data);
    }
}

void doh_write_response(const struct doh *doh, struct cursor message, struct buffer *body)
{
    ldns_pkt *response = doh->is_json ? dns_parse(message, true) : NULL;
    json_object *described = json_object_new_object();

    if (response) {
        describe_response(response, described);
        buffer_add_text(body, json_compact(described));
    } else {
        buffer_add(body, message.data, message.left);
    }
    json_object_put(described);
    ldns_pkt_free(response);
}
