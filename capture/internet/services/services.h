/* The simulated services. Each deals with what it can of a session's input, and leaves the rest there. */
#pragma once

#include "capture/internet/script/matching.h"
#include "capture/internet/session.h"

#define TELNET_LOGIN "login: "
#define SSH_SOFTWARE "OpenSSH_9.2p1 Debian-2+deb12u3"

void serve_dns(struct session *session);
void serve_http(struct session *session);
void serve_http2(struct session *session);
void serve_websocket(struct session *session);
void serve_smtp(struct session *session);
void serve_ftp(struct session *session);
void serve_irc(struct session *session);
void serve_telnet(struct session *session);
void serve_ssh(struct session *session);
void serve_redis(struct session *session);
void serve_stratum(struct session *session);

/* These are for when the client waits. The first ends its commands, and the second answers as it was told to.
 */
void ssh_attend(struct session *session);
void scripted_attend(struct session *session);

void ssh_release_keys(struct internet *internet);

/* Finds out whether the responses file or a replay has answers for a new session's place. */
void scripted_claim(struct session *session);
/* Whether it is theirs to answer, as far as its bytes have told. */
bool scripted_owns(const struct session *session);
/*
 * Gives `send` the answer of the responses file to one message, or with NULL, its greeting. Returns whether
 * the connection is to be closed.
 */
bool scripted_answer(struct internet *internet, struct resource resource, const struct cursor *message,
                     void (*send)(void *context, struct cursor bytes, bool is_text), void *context);

/* Appends the response, of no more than `room` bytes. Returns false unless the bytes are a query. */
bool dns_respond(struct internet *internet, struct cursor query, size_t room, struct buffer *response);
/* Gives `send` each datagram that answers this one. */
void datagram_answer(struct internet *internet, const struct packet *packet,
                     void (*send)(void *context, struct cursor bytes), void *context);

/* Every session passes through these, since an FTP data connection is known only by its port. */
void ftp_claim(struct session *session);
void ftp_release(struct session *session);
