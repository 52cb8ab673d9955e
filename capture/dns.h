/* The question in a DNS message. */
#pragma once

#include "common/buffer.h"

struct dns_question {
    char *name; /* in lower case, with no final dot; odd bytes are escaped as in a zone file */
    char *type;
};

/* Returns false unless the payload is a query. The caller frees both strings. */
bool dns_decode_query(struct cursor payload, struct dns_question *question);
