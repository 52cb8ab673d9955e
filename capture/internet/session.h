/* One TCP connection to the simulated internet: which service it wants, and when to speak first. */
#pragma once

#include "capture/decode/recognise.h"
#include "capture/internet/internet.h"
#include "capture/internet/role.h"
#include "capture/modes.h"

#define GREETED_FOR_GOOD 9 /* for `greetings`: what follows is the same conversation */

struct session {
    struct internet *internet;
    struct address_text address; /* the one that the guest asked for */
    uint16_t port, source_port;
    int fd; /* main.c's */

    struct buffer input;  /* in clear; a service removes what it has dealt with */
    struct buffer output; /* for the wire, from `output_sent` on */
    size_t output_sent;
    bool closing; /* it ends once its output has gone */

    enum application application;
    struct tls_session *tls;
    int64_t last_active; /* by clock_steady */
    int64_t idle_since;  /* the guest time at which it was first seen waiting after that, or 0 */
    unsigned greetings;

    /* For the service's own use. */
    int step;
    char *word;
    struct http *http;
    size_t answered;
    struct session *partner; /* FTP's other connection */
    uint16_t data_port;
};

/* There must be room for it among the internet's sessions. */
struct session *session_begin(struct internet *internet, struct sockaddr_in to, uint16_t source_port,
                              int64_t now);
void session_end(struct session *session);
/* Takes bytes from the wire. */
void session_hear(struct session *session, struct cursor bytes, int64_t now);
/* Greets a client that waits, and closes a connection that is forgotten. Call it often. `idleness` is NULL
 * unless the guest is idle. Returns the guest time at which it has more to do if the guest stays so, or
 * INT64_MAX. */
int64_t session_attend(struct session *session, const struct internet_idleness *idleness, int64_t now);

/* For services. */
void session_send(struct session *session, struct cursor clear_text);
void session_say(struct session *session, const char *format, ...) PRINTF_LIKE(2);
/* Calls `take` with each whole line of the input, until it returns false. */
void session_take_lines(struct session *session, bool (*take)(struct session *session, const char *line));
/* Forgets the service, so that what follows is recognised afresh. */
void session_start_over(struct session *session);
void session_close(struct session *session);
/* The name that was resolved to its address, or else the address. */
const char *session_host(const struct session *session);
