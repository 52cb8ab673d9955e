/* One TCP connection to the simulated internet, and what a service does with it. */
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

    bool is_scripted;         /* the responses file has rules for its place */
    struct playback playback; /* of an earlier run's connection to there, if there was one */

    /* For the service's own use. */
    int step;
    char *word;
    void *state;
    void (*free_state)(struct session *session);
    struct session *partner; /* FTP's other connection */
    uint16_t data_port;
};

void session_send(struct session *session, struct cursor clear_text);
void session_say(struct session *session, const char *format, ...) PRINTF_LIKE(2);
/* Calls `take` with each whole line of the input, until it returns false. */
void session_take_lines(struct session *session, bool (*take)(struct session *session, const char *line));
/* Forgets the service, so that what follows is recognised afresh. */
void session_start_over(struct session *session);
/* A new line for the journal, which says what connection it is about. */
static inline json_object *session_describe(const struct session *session, const char *event)
{
    json_object *line = json_object_new_object();

    json_set_text(line, "event", event);
    json_set_text(line, "address", session->address.text);
    json_set_int(line, "port", session->port);
    json_set_int(line, "source_port", session->source_port);
    return line;
}

void session_close(struct session *session);
/* The name that was resolved to its address, or else the address. */
static inline const char *session_host(const struct session *session)
{
    const char *name = json_text(session->internet->names, session->address.text);

    return *name ? name : session->address.text;
}
