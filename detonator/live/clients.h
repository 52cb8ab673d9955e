/* The supervisor's clients: their sessions with the agent, and the terminal that they share. */
#pragma once

#include "detonator/live/live.h"

/* Takes over the reply, which may be NULL for an empty one. */
void clients_reply(struct client *client, json_object *reply);
void clients_refuse(struct client *client, const struct error *error);
/* Also closes its session. */
void clients_drop(struct live *live, struct client *client);

/* Adds to the record what the analyst did. */
void clients_note_act(struct live *live, const char *act, const char *text, bool as_sample);

/* The request has `kind`, `arguments` and perhaps `user`, `env` and `as_sample`. Returns its id, or 0. */
uint32_t clients_open_session(struct live *live, json_object *request, struct error *error);
void clients_send(struct live *live, struct wire_session head, struct cursor bytes);
/* For struct guest. */
void clients_hear_session(void *live, struct cursor frame);
/* A reboot has ended them all. */
void clients_end_sessions(struct live *live);
bool clients_have_sessions(const struct live *live);

void clients_type(struct live *live, struct cursor bytes);
/* What the terminal has printed from that place on. */
json_object *clients_read_terminal(const struct live *live, uint64_t from);
