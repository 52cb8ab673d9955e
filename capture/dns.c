#include "capture/dns.h"

#include <ldns/ldns.h>
#include <string.h>

bool dns_decode_query(struct cursor payload, struct dns_question *question)
{
    ldns_pkt *message = NULL;

    if (ldns_wire2pkt(&message, payload.data, payload.left) != LDNS_STATUS_OK)
        return false;

    ldns_rr *first = ldns_pkt_qr(message) ? NULL : ldns_rr_list_rr(ldns_pkt_question(message), 0);

    if (first) {
        ldns_dname2canonical(ldns_rr_owner(first));
        *question = (struct dns_question){ldns_rdf2str(ldns_rr_owner(first)),
                                          ldns_rr_type2str(ldns_rr_get_type(first))};
        if (!question->name || !question->type)
            abort();
        if (strlen(question->name) > 1)
            question->name[strlen(question->name) - 1] = '\0';
    }
    ldns_pkt_free(message);
    return first != NULL;
}
