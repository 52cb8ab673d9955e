/* The state of one run's simulated internet. Nothing in it knows of sockets; main.c moves the bytes. */
#pragma once

#include <openssl/ssl.h>

#include "capture/internet/addresses.h"
#include "capture/internet/authority.h"
#include "capture/internet/journal.h"
#include "common/limits.h"

/* Starts zeroed. */
struct internet {
    json_object *rules; /* as in struct responses */
    struct cursor bodies;
    struct authority authority;
    SSL_CTX *tls;
    struct journal journal;
    json_object *names; /* by address: the name that was given it */
    struct session *sessions[LIMIT_SESSIONS];
    size_t session_count;
    uint16_t data_ports; /* how many FTP has handed out */
};

/* Takes over `rules`, and borrows `bodies`. Call internet_free whether or not it fails. */
bool internet_prepare(struct internet *internet, struct cursor keys, json_object *rules, struct cursor bodies,
                      struct error *error);
/* Ends the sessions that are left, so that the journal is whole. */
void internet_end_sessions(struct internet *internet);
void internet_free(struct internet *internet);
