/* DNS messages, by ldns. */
#pragma once

/* Unless this comes first, ldns makes bool a signed char. */
#include <stdbool.h>

#include <ldns/ldns.h>

#include "common/buffer.h"

/* Returns NULL unless the bytes are a query, or a response if `response`, with one question. */
ldns_pkt *dns_parse(struct cursor bytes, bool response);
/* Takes the next message of a TCP stream, in which each follows its length. */
bool dns_take(struct cursor *stream, struct cursor *message);
ldns_rr *dns_question(const ldns_pkt *message);

/* These return new strings. A name is in lower case with no final dot, and odd bytes are escaped. */
char *dns_name_text(const ldns_rdf *name);
/* A record's data, as in a zone file. */
char *dns_data_text(const ldns_rr *record);
