/* Who may use the API. Only hashes of the secrets are stored. queue.h has the conventions. */
#pragma once

#include "detonator/service/queue/queue.h"

#define SESSION_SECONDS (12 * 3600)

#define USER_READ_ONLY "read-only"
#define USER_ANALYST "analyst"
#define USER_ADMINISTRATOR "administrator"

/* A new string that nobody can guess. */
char *tokens_make_secret(void);
bool tokens_add(struct queue *queue, const char *secret, const char *name, bool read_only,
                struct error *error);
bool tokens_revoke(struct queue *queue, const char *name, struct error *error);
/* {name, read_only, created, revoked} for each that there has ever been. */
json_object *tokens_list(struct queue *queue, struct error *error);
/* These two give {name, read_only, role}. A token that may write is an administrator's. */
json_object *tokens_find(struct queue *queue, const char *secret, struct error *error);
json_object *tokens_find_session(struct queue *queue, const char *session, struct error *error);

/* A session lets a browser act for a token without keeping it, and ends when the token is revoked. */
bool tokens_begin_session(struct queue *queue, const char *session, const char *secret, struct error *error);
/* The same for a {name, read_only, role} whom an OpenID provider has vouched for. */
bool tokens_begin_person(struct queue *queue, const char *session, json_object *person, struct error *error);
bool tokens_end_session(struct queue *queue, const char *session, struct error *error);
