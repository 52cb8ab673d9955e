/* The name server. Each name gets its own address in 198.18.0.0/15, which RFC 2544 keeps off the internet. */
#include "capture/decode/dns.h"

#include <arpa/inet.h>
#include <string.h>

#include "capture/internet/script/matching.h"
#include "capture/internet/services/services.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define FIRST_ADDRESS 0xc6120000U
#define HOSTS_IN_SUBNET 254
#define ADDRESSES (512 * HOSTS_IN_SUBNET)
#define SECONDS_TO_LIVE 300
#define LONGEST_STRING 255

struct answering {
    struct internet *internet;
    ldns_pkt *response;
    const ldns_rr *question;
    const char *name;
};

static void remember(struct internet *internet, const char *address, const char *name)
{
    if (json_object_object_length(internet->names) < LIMIT_SIMULATED_NAMES)
        json_set_text(internet->names, address, name);
}

/* It follows from the name alone, unless another name of this run has it already. */
static struct address_text address_for(struct internet *internet, const char *name)
{
    struct digest digest = digest_of_text(name);

    digest.hex[8] = '\0';
    for (unsigned long number = strtoul(digest.hex, NULL, 16);; number++) {
        uint32_t place = (uint32_t)(number % ADDRESSES);
        struct address_text address = address_text((struct in_addr){
            htonl(FIRST_ADDRESS + place / HOSTS_IN_SUBNET * 256 + place % HOSTS_IN_SUBNET + 1)});
        const char *owner = json_text(internet->names, address.text);

        if (!*owner)
            remember(internet, address.text, name);
        if (!*owner || strcmp(owner, name) == 0)
            return address;
    }
}

static ldns_rr *add_record(const struct answering *answering)
{
    ldns_rr *record = ldns_rr_clone(answering->question);

    if (!record)
        abort();
    ldns_rr_set_question(record, false);
    ldns_rr_set_ttl(record, SECONDS_TO_LIVE);
    ldns_pkt_push_rr(answering->response, LDNS_SECTION_ANSWER, record);
    return record;
}

/* Adds nothing if the text is not of that kind. */
static void add_simple(const struct answering *answering, ldns_rdf_type kind, const char *text)
{
    ldns_rdf *field = ldns_rdf_new_frm_str(kind, text);

    if (field)
        ldns_rr_push_rdf(add_record(answering), field);
}

static void add_address6(const struct answering *answering)
{
    uint32_t four = ntohl(address_of(address_for(answering->internet, answering->name).text).s_addr);
    char *address = xasprintf(INTERNET_NETWORK6 "%x:%x", four >> 16, four & 0xffff);

    remember(answering->internet, address, answering->name);
    add_simple(answering, LDNS_RDF_TYPE_AAAA, address);
    free(address);
}

static void add_strings(const struct answering *answering, const char *escaped)
{
    ldns_rr *record = add_record(answering);
    struct buffer text = {0};

    text_unescape(&text, escaped);

    struct cursor rest = buffer_cursor(&text);

    do {
        uint8_t string[1 + LONGEST_STRING] = {(uint8_t)cursor_first(rest, LONGEST_STRING).left};

        cursor_copy(&rest, string + 1, string[0]);
        ldns_rr_push_rdf(record, ldns_rdf_new_frm_data(LDNS_RDF_TYPE_STR, 1U + string[0], string));
    } while (rest.left);
    buffer_free(&text);
}

/* Points to a host below the name, after `numbers` fields such as a preference. */
static void add_pointer(const struct answering *answering, const char *label, const uint16_t *numbers,
                        size_t count)
{
    char *target = xasprintf("%s.%s", label, answering->name);
    ldns_rdf *field = ldns_dname_new_frm_str(target);
    ldns_rr *record = field ? add_record(answering) : NULL;

    for (size_t i = 0; record && i < count; i++)
        ldns_rr_push_rdf(record, ldns_native2rdf_int16(LDNS_RDF_TYPE_INT16, numbers[i]));
    if (record)
        ldns_rr_push_rdf(record, field);
    free(target);
}

static void add_reverse(const struct answering *answering)
{
    char parts[4][4];

    if (sscanf(answering->name, "%3[0-9].%3[0-9].%3[0-9].%3[0-9].in-addr", parts[3], parts[2], parts[1],
               parts[0]) != 4)
        return;

    char *address = xasprintf("%s.%s.%s.%s", parts[0], parts[1], parts[2], parts[3]);
    char *made_up = xasprintf("host-%s-%s-%s-%s.example.net", parts[0], parts[1], parts[2], parts[3]);
    const char *known = json_text(answering->internet->names, address);

    add_simple(answering, LDNS_RDF_TYPE_DNAME, *known ? known : made_up);
    free(made_up);
    free(address);
}

static void make_up(const struct answering *answering, ldns_rr_type type)
{
    const char *name = answering->name;
    bool asks_own_address = text_fits(name, "myip.opendns.com") || text_fits(name, "*myaddr.l.google.com") ||
                            text_fits(name, "whoami.*");

    if (type == LDNS_RR_TYPE_A)
        add_simple(answering, LDNS_RDF_TYPE_A,
                   asks_own_address ? INTERNET_OWN_ADDRESS : address_for(answering->internet, name).text);
    else if (type == LDNS_RR_TYPE_AAAA && !asks_own_address)
        add_address6(answering);
    else if (type == LDNS_RR_TYPE_TXT)
        add_strings(answering, asks_own_address ? INTERNET_OWN_ADDRESS : "v=spf1 -all");
    else if (type == LDNS_RR_TYPE_MX)
        add_pointer(answering, "mail", (const uint16_t[]){10}, 1);
    else if (type == LDNS_RR_TYPE_SRV)
        add_pointer(answering, "server", (const uint16_t[]){0, 0, 443}, 3);
    else if (type == LDNS_RR_TYPE_NS)
        add_pointer(answering, "ns1", NULL, 0);
    else if (type == LDNS_RR_TYPE_PTR)
        add_reverse(answering);
}

/* Returns whether the analyst's rules decide this query. Of the patterns that fit, the first alone counts. */
static bool follow_rules(const struct answering *answering, const char *action, ldns_rr_type type)
{
    const struct resource resource = {"", answering->name, 0, "", type == LDNS_RR_TYPE_AAAA ? "AAAA" : "A",
                                      {0}};
    json_object *rules = answering->internet->rules, *first = NULL, *used = json_object_new_array();
    size_t next = 0;

    for (json_object *rule; (rule = script_find(rules, &resource, action, &next));) {
        const char *value = json_text(rule, "value");
        const ldns_lookup_table *code = ldns_lookup_by_name(ldns_rcodes, value);

        first = first ? first : rule;
        if (!script_share_sequence(first, rule))
            continue;
        if (strcmp(action, "txt") == 0) {
            add_strings(answering, value);
        } else if (code) {
            ldns_pkt_set_rcode(answering->response, (uint8_t)code->id);
        } else if (type == LDNS_RR_TYPE_A || type == LDNS_RR_TYPE_AAAA) {
            add_simple(answering, type == LDNS_RR_TYPE_A ? LDNS_RDF_TYPE_A : LDNS_RDF_TYPE_AAAA, value);
            remember(answering->internet, value, answering->name);
        }
    }

    bool is_for_type = strcmp(action, "txt") == 0 || type == LDNS_RR_TYPE_A || type == LDNS_RR_TYPE_AAAA;

    if (first && is_for_type)
        json_append(used, json_object_get(first));
    script_advance(rules, &resource, used);
    json_object_put(used);
    return first && (is_for_type || ldns_pkt_get_rcode(answering->response) != LDNS_RCODE_NOERROR);
}

static bool follow_replay(const struct answering *answering, ldns_rr_type type)
{
    char *type_name = ldns_rr_type2str(type);
    const struct recorded_answer *recorded =
        replay_answer(&answering->internet->replay, type_name, answering->name);
    ldns_pkt *told = recorded ? dns_parse(buffer_cursor(&recorded->message), true) : NULL;

    free(type_name);
    if (!told)
        return false;
    ldns_pkt_set_rcode(answering->response, (uint8_t)ldns_pkt_get_rcode(told));
    for (size_t i = 0; i < ldns_rr_list_rr_count(ldns_pkt_answer(told)); i++) {
        const ldns_rr *record = ldns_rr_list_rr(ldns_pkt_answer(told), i);
        char *data = dns_data_text(record);

        if (ldns_rr_get_type(record) == LDNS_RR_TYPE_A || ldns_rr_get_type(record) == LDNS_RR_TYPE_AAAA)
            remember(answering->internet, data, answering->name);
        ldns_pkt_push_rr(answering->response, LDNS_SECTION_ANSWER, ldns_rr_clone(record));
        free(data);
    }
    ldns_pkt_free(told);
    return true;
}

static void fill(struct internet *internet, const ldns_pkt *query, ldns_pkt *response)
{
    const ldns_rr *question = dns_question(query);
    ldns_rr_type type = ldns_rr_get_type(question);
    char *name = dns_name_text(ldns_rr_owner(question));
    struct answering answering = {internet, response, question, name};

    if (!(type == LDNS_RR_TYPE_TXT && follow_rules(&answering, "txt", type)) &&
        !follow_rules(&answering, "dns", type) && !follow_replay(&answering, type))
        make_up(&answering, type);
    free(name);
}

/* `whole` is false for the header and the question alone, which send the client to TCP. */
static void write_response(struct internet *internet, const ldns_pkt *query, bool whole, struct buffer *bytes)
{
    ldns_pkt *response = ldns_pkt_new();
    uint8_t *wire = NULL;
    size_t length;

    if (!response)
        abort();
    ldns_pkt_set_id(response, ldns_pkt_id(query));
    ldns_pkt_set_qr(response, true);
    ldns_pkt_set_rd(response, ldns_pkt_rd(query));
    ldns_pkt_set_ra(response, true);
    ldns_pkt_set_tc(response, !whole);
    ldns_pkt_push_rr(response, LDNS_SECTION_QUESTION, ldns_rr_clone(dns_question(query)));
    if (whole)
        fill(internet, query, response);
    if (ldns_pkt2wire(&wire, response, &length) == LDNS_STATUS_OK)
        buffer_add(bytes, wire, length);
    free(wire);
    ldns_pkt_free(response);
}

bool dns_respond(struct internet *internet, struct cursor query, size_t room, struct buffer *response)
{
    ldns_pkt *parsed = dns_parse(query, false);
    size_t start = response->length;

    if (!parsed)
        return false;
    write_response(internet, parsed, true, response);
    if (response->length - start > room) {
        response->length = start;
        write_response(internet, parsed, false, response);
    }
    ldns_pkt_free(parsed);
    return true;
}

void serve_dns(struct session *session)
{
    struct cursor rest = buffer_cursor(&session->input), query;
    struct buffer response = {0};

    while (dns_take(&rest, &query)) {
        buffer_clear(&response);
        buffer_add(&response, "\0", 2);
        if (dns_respond(session->internet, query, UINT16_MAX, &response)) {
            ldns_write_uint16(response.data, (uint16_t)(response.length - 2));
            session_send(session, buffer_cursor(&response));
        }
    }
    buffer_drop(&session->input, session->input.length - rest.left);
    buffer_free(&response);
}
