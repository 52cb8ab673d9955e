/* Ends a session's TLS with a certificate made for it, and keeps the keys and the clear text as evidence. */
#pragma once

#include "capture/internet/session.h"

bool tls_prepare(struct internet *internet, struct error *error);

/* The session's input so far is the start of the handshake. */
bool tls_begin(struct session *session);
/* Adds the clear text to the session's input. Both return false once the connection must be closed. */
bool tls_hear(struct session *session, struct cursor records);
void tls_send(struct session *session, struct cursor clear_text);
void tls_close(struct session *session);

/* These two accept a session with no TLS. The second writes the session into the journal. */
bool tls_is_shaking_hands(const struct session *session);
void tls_end(struct session *session);
