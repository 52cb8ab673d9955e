/* Which protocol a TCP client speaks, from its first bytes. */
#pragma once

#include "common/buffer.h"

enum application {
    APPLICATION_UNDECIDED, /* more bytes may tell */
    APPLICATION_UNKNOWN,
    APPLICATION_TLS,
    APPLICATION_HTTP,
    APPLICATION_DNS,
    APPLICATION_SMTP,
    APPLICATION_FTP,
    APPLICATION_FTP_DATA, /* known only from the control connection */
    APPLICATION_IRC,
    APPLICATION_TELNET,
    APPLICATION_SSH,
    APPLICATION_HTTP2,
    APPLICATION_WEBSOCKET, /* known only from the request before it */
    APPLICATION_REDIS,
    APPLICATION_STRATUM, /* of mining pools */
    APPLICATION_QUIC,    /* these two are over UDP */
    APPLICATION_NTP,
    APPLICATIONS
};

/* The port counts only for Redis, whose plain commands could be anyone's. */
enum application application_recognise(struct cursor first_bytes, unsigned port);
bool application_is_ntp(struct cursor datagram, unsigned port);
/* "http" and so on; NULL for the first two. */
const char *application_name(enum application application);
