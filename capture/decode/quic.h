/* The start of QUIC, which anyone can read (RFC 9000, 9001 and 9369). */
#pragma once

#include "capture/decode/stream.h"

/* Appends the TLS handshake that a client's first datagrams carry, up to its first gap. */
void quic_read_handshake(const struct stream *datagrams, struct buffer *handshake);

/* If the datagram opens a connection, appends the one that says that we speak no version of the client's. */
bool quic_write_refusal(struct cursor datagram, struct buffer *refusal);
bool quic_is_refusal(struct cursor datagram);
