/* The state of one run's simulated internet. Nothing in it knows of sockets; main.c moves the bytes. */
#pragma once

#include <openssl/ssl.h>

#include "capture/internet/addresses.h"
#include "capture/internet/authority.h"
#include "capture/internet/journal.h"
#include "capture/internet/replay/replay.h"
#include "common/limits.h"

/* Starts zeroed. */
struct internet {
    json_object *rules; /* as in struct responses */
    struct cursor bodies;
    struct replay replay;
    json_object *playbacks; /* by "ADDRESS PORT SOURCE-PORT": how far a replay over UDP has come */
    int64_t date;           /* by the guest's clock, in nanoseconds since 1970 */
    struct ssh_bind_struct *ssh;
    struct authority authority;
    SSL_CTX *tls;
    struct journal journal;
    json_object *names; /* by address: the name that was given it */
    struct session *sessions[LIMIT_SESSIONS];
    size_t session_count;
    uint16_t data_ports; /* how many FTP has handed out */
};
