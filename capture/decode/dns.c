#include "capture/decode/dns.h"

#include <string.h>

#include "common/memory.h"
#include "common/text.h"

ldns_rr *dns_question(const ldns_pkt *message)
{
    return ldns_rr_list_rr(ldns_pkt_question(message), 0);
}

/* Since any port may carry DNS, the header is checked closely, and before ldns sizes anything by it. */
ldns_pkt *dns_parse(struct cursor bytes, bool response)
{
    ldns_pkt *message = NULL;

    if (bytes.left < LDNS_HEADER_SIZE || LDNS_QDCOUNT(bytes.data) != 1 || LDNS_OPCODE_WIRE(bytes.data) ||
        (bool)LDNS_QR_WIRE(bytes.data) != response || (!response && LDNS_ANCOUNT(bytes.data)) ||
        ldns_wire2pkt(&message, bytes.data, bytes.left) != LDNS_STATUS_OK)
        return NULL;
    return message;
}

bool dns_take(struct cursor *stream, struct cursor *message)
{
    struct cursor rest = *stream;

    if (!cursor_take_counted(&rest, 2, message))
        return false;
    *stream = rest;
    return true;
}

char *dns_name_text(const ldns_rdf *name)
{
    char *text = ldns_rdf2str(name);

    if (!text)
        return xstrdup("");
    text_lower(text);
    if (strlen(text) > 1)
        text[strlen(text) - 1] = '\0';
    return text;
}

char *dns_data_text(const ldns_rr *record)
{
    struct buffer text = {0};

    for (size_t i = 0; i < ldns_rr_rd_count(record); i++) {
        const ldns_rdf *field = ldns_rr_rdf(record, i);
        char *part =
            ldns_rdf_get_type(field) == LDNS_RDF_TYPE_DNAME ? dns_name_text(field) : ldns_rdf2str(field);

        buffer_printf(&text, "%s%s", i ? " " : "", part ? part : "");
        free(part);
    }
    return buffer_release(&text);
}
