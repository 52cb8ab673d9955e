/* Begins and ends sessions, and decides which service each one wants and when to speak first. */
#pragma once

#include "capture/internet/session.h"

/* There must be room for it among the internet's sessions. */
struct session *session_begin(struct internet *internet, struct address_text address, uint16_t port,
                              uint16_t source_port, int64_t now);
void session_end(struct session *session);
/* Takes bytes from the wire. */
void session_hear(struct session *session, struct cursor bytes, int64_t now);
/* Greets a client that waits, and closes a connection that is forgotten. Call it often. `idleness` is NULL
 * unless the guest is idle. Returns the guest time at which it has more to do if the guest stays so, or
 * INT64_MAX. */
int64_t session_attend(struct session *session, const struct internet_idleness *idleness, int64_t now);

/* Takes over `rules`, and borrows `bodies`. Call internet_free whether or not it fails. */
bool internet_prepare(struct internet *internet, struct cursor keys, json_object *rules, struct cursor bodies,
                      struct error *error);
/* Has it answer as an earlier run was answered. `files` are as replay_load takes them. */
void internet_replay(struct internet *internet, struct cursor files);
/* Ends the sessions that are left, so that the journal is whole. */
void internet_end_sessions(struct internet *internet);
void internet_free(struct internet *internet);
