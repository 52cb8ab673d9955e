/* The simulated services. Each deals with what it can of a session's input, and leaves the rest there. */
#pragma once

#include "capture/internet/session.h"

#define TELNET_LOGIN "login: "

void serve_dns(struct session *session);
void serve_http(struct session *session);
void serve_smtp(struct session *session);
void serve_ftp(struct session *session);
void serve_irc(struct session *session);
void serve_telnet(struct session *session);

/* Appends the response, of no more than `room` bytes. Returns false unless the bytes are a query. */
bool dns_respond(struct internet *internet, struct cursor query, size_t room, struct buffer *response);

/* Every session passes through these, since an FTP data connection is known only by its port. */
void ftp_claim(struct session *session);
void ftp_release(struct session *session);
