/* What can be read of TLS without its keys. */
#pragma once

#include "common/buffer.h"
#include "common/stored/digest.h"

/* How a handshake ended, as simulated.jsonl and the report say it. */
#define TLS_COMPLETED "completed"
#define TLS_REJECTED "certificate_rejected"
#define TLS_ABANDONED "abandoned" /* the client left without a word of its own */
#define TLS_FAILED "failed"
#define TLS_UNANSWERED "no_answer"
#define TLS_REFUSED "refused" /* QUIC, by a server that offers no version of it */

struct tls_hello {
    char *name; /* NULL if it asked for none */
    struct digest ja3;
    char ja4[37];
};

/* Where the records start in a client's stream: at once, or after a line such as STARTTLS. Else NULL. */
const uint8_t *tls_find(struct cursor sent);
/* Returns false unless the records start with a whole ClientHello. The caller frees the name. */
bool tls_read_hello(struct cursor records, struct tls_hello *hello);
/* The same for the handshake that QUIC carries, which is in no records. */
bool tls_read_quic_hello(struct cursor handshake, struct tls_hello *hello);
/* One of the words above, judged from the client's records and whether the server sent any. */
const char *tls_judge(struct cursor records, bool answered);
bool tls_alert_is_about_certificate(unsigned description);
