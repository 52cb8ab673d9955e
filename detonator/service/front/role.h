/*
 * The HTTP server, which speaks TLS and HTTP and takes forms and JSON apart. It decides nothing: the service
 * checks each request's token and fields, keeps its files, and makes its reply.
 *
 * Its descriptors are the listening socket, the certificate and the key; the last two are empty without TLS.
 * Each request has a channel of its own, which carries:
 *
 *     to the service:    HEAD,          then ARGUMENTs, the body's parts, and END, REFUSED or TOO_LARGE
 *     from the service:        TERMS,   and at any time REPLY, BYTES and END
 */
#pragma once

#include <stdint.h>

#include "common/jail/message.h"
#include "common/jail/roles.h"

enum {
    FRONT_LISTENER_FD = ROLE_FIRST_FD,
    FRONT_CERTIFICATE_FD,
    FRONT_KEY_FD
};

enum {
    FRONT_REQUEST = MESSAGE_OF_ROLE, /* on the control socket, with the channel's descriptor */
    FRONT_HEAD,       /* for each `enum head`: "+" and the text if the request has it, then a NUL */
    FRONT_TERMS,      /* struct terms */
    FRONT_ARGUMENT,   /* of the query: its name, a NUL and its value */
    FRONT_FIELD,      /* its name; BYTES follow */
    FRONT_EMPTY_LIST, /* the name of a field that is one */
    FRONT_FILE,       /* its field, a NUL and its name; BYTES follow */
    FRONT_BYTES,
    FRONT_END,
    FRONT_REFUSED, /* a sentence about what is wrong with the body */
    FRONT_TOO_LARGE,
    FRONT_REPLY /* struct reply_head, then each header's name and value, with a NUL after each */
};

enum head {
    HEAD_METHOD,
    HEAD_PATH,
    HEAD_ADDRESS, /* every request has these three */
    HEAD_LENGTH,
    HEAD_HOST,
    HEAD_ORIGIN,
    HEAD_FETCH_SITE,
    HEAD_IDEMPOTENCY_KEY,
    HEAD_SCHEME, /* of Authorization: Bearer, Basic or other */
    HEAD_TOKEN,
    HEAD_SESSION,
    HEAD_LOGIN,
    HEAD_TEXTS
};

#define SESSION_COOKIE "detonator_session"
#define LOGIN_COOKIE "detonator_login" /* of a sign-in that is under way at the provider */

struct terms {
    int64_t most_body, most_drained; /* the second is how much is read of a body that is refused */
    bool refused;                    /* the reply follows at once */
    bool has_token, is_public;
    bool takes_file; /* as the whole body */
};

struct reply_head {
    int64_t size; /* or -1 if it is not known */
    int64_t status;
};
