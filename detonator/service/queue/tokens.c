#include "detonator/service/queue/tokens.h"

#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "detonator/service/queue/inside.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.@"

/* 160 random bits cannot be searched for, so a quick hash protects them as well as a slow one. */
char *tokens_make_secret(void)
{
    return xasprintf("det_%.40s", digest_random().hex);
}

bool tokens_add(struct queue *queue, const char *secret, const char *name, bool read_only,
                struct error *error)
{
    struct digest digest = digest_of_text(secret);

    if (!*name || name[strspn(name, NAME_LETTERS)] || strlen(name) > LIMIT_LABEL_BYTES)
        return error_refuse(error, "a token's name is up to %d letters, digits and -_.@", LIMIT_LABEL_BYTES);
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock", TEXT("tokens"));
    if (!ROW(queue->database, "add token", TEXT(digest.hex), TEXT(name), NUMBER(read_only),
             NUMBER(database_now(queue->database))))
        queue_refuse(queue, "there is a token called %s already; revoke it, or choose another name", name);
    return database_end(queue->database, error);
}

bool tokens_revoke(struct queue *queue, const char *name, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    if (!ROW(queue->database, "revoke token", TEXT(name), NUMBER(database_now(queue->database))))
        queue_refuse(queue, "no token in use is called \"%s\"; see detonator token list", name);
    return database_end(queue->database, error);
}

json_object *tokens_list(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(queue, ROWS(queue->database, "tokens", TEXT(NULL)), error);
}

static json_object *find(struct queue *queue, const char *statement, const char *secret, struct error *error)
{
    struct digest digest = digest_of_text(secret);

    database_begin(queue->database, DATABASE_READ);

    struct value now = NUMBER(database_now(queue->database));
    json_object *found = ROW(queue->database, statement, TEXT(digest.hex), now);

    if (found)
        json_set_text(found, "role", json_flag(found, "read_only") ? USER_READ_ONLY : USER_ADMINISTRATOR);
    else if (strcmp(statement, "session") == 0)
        found = json_member(ROW(queue->database, "person", TEXT(digest.hex), now), "person");
    return queue_hand_over(queue, found, error);
}

json_object *tokens_find(struct queue *queue, const char *secret, struct error *error)
{
    return find(queue, "token", secret, error);
}

json_object *tokens_find_session(struct queue *queue, const char *session, struct error *error)
{
    return find(queue, "session", session, error);
}

static bool begin_session(struct queue *queue, const char *session, const char *owner, struct error *error)
{
    struct digest own = digest_of_text(session);

    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "drop sessions", TEXT(NULL), NUMBER(database_now(queue->database)));
    ROWS(queue->database, "add session", TEXT(own.hex), TEXT(owner),
         NUMBER(database_now(queue->database) + SESSION_SECONDS * SECOND));
    return database_end(queue->database, error);
}

bool tokens_begin_session(struct queue *queue, const char *session, const char *secret, struct error *error)
{
    return begin_session(queue, session, digest_of_text(secret).hex, error);
}

bool tokens_begin_person(struct queue *queue, const char *session, json_object *person, struct error *error)
{
    return begin_session(queue, session, json_compact(person), error);
}

bool tokens_end_session(struct queue *queue, const char *session, struct error *error)
{
    struct digest own = digest_of_text(session);

    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "drop sessions", TEXT(own.hex), NUMBER(database_now(queue->database)));
    return database_end(queue->database, error);
}
