/* Which protocol a TCP client speaks, from its first bytes. The port plays no part. */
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
    APPLICATIONS
};

enum application application_recognise(struct cursor first_bytes);
/* "http" and so on; NULL for the first two. */
const char *application_name(enum application application);
