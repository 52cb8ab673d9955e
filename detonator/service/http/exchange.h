/* One request and its reply, as a route's handler sees them. */
#pragma once

#include <microhttpd.h>

#include "detonator/service/fields.h"
#include "detonator/service/front/role.h"
#include "detonator/service/service.h"

struct exchange;

/* A handler that fails gives its error to the caller: with `status` if it has set that, else with 400 or 500.
 */
typedef bool handler(struct exchange *exchange, struct error *error);

enum access {
    ACCESS_PUBLIC,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ADMIN
};

struct route {
    const char *method;
    const char *path; /* a part may be {number} or {word}, and the last {rest} */
    handler *handle;
    enum access access;
    const char *fields; /* the names that it takes, or NULL to ignore those that it does not know */
    unsigned uploads;   /* its files may have this many times max-upload in all */
    bool heavy;         /* it starts a role or waits for a server, so only a few such run at once */
};

enum dialect {
    DIALECT_OWN,
    DIALECT_CUCKOO,
    DIALECT_CAPE
};

/* Where a reply's body comes from. */
struct source {
    /* Appends its next bytes, or none at its end. Returns false if it cannot go on. */
    bool (*give)(void *state, struct buffer *bytes);
    void (*release)(void *state);
    void *state;
    int64_t size; /* or -1 if it is not known */
};

struct exchange {
    const struct service *service;
    struct queue *queue;
    char *head[HEAD_TEXTS]; /* NULL for what the request lacks */
    const struct route *route;
    enum dialect dialect;
    int64_t numbers[3]; /* from the path, or 0 */
    char *word;         /* likewise, or NULL */
    json_object *fields;
    json_object *files; /* {field, name, staged, sha256, size} for each */
    json_object *token; /* {name, read_only, role} */
    unsigned status;
    struct buffer headers; /* of the reply, as in FRONT_REPLY */
    bool has_policy;
    struct source source;
};

/* Sets `route`, `dialect`, `numbers` and `word`. */
bool routes_find(struct exchange *exchange, const char *method, const char *path, struct error *error);

/* Removes its staged files that the store has not taken. */
void exchange_drop_files(struct exchange *exchange);
void exchange_free(struct exchange *exchange);

const char *exchange_who(const struct exchange *exchange);
/* Logs what the caller did to a task. `detail` may be NULL. */
void exchange_log(const struct exchange *exchange, const char *event, int64_t task, const char *detail);

bool exchange_check_accepting(struct exchange *exchange, int64_t bytes, struct error *error);
/* Returns false. */
bool exchange_fail(struct exchange *exchange, unsigned status, struct error *error, const char *format, ...)
    PRINTF_LIKE(4);
/* For a failure whose error is set already: if that is a refusal, it has this status. Returns false. */
bool exchange_refused_as(struct exchange *exchange, unsigned status, const struct error *error);

/* These return true, and leave `status` at 200 unless it has been set. The first takes over `value`, and
 * fails for NULL. */
bool reply_json(struct exchange *exchange, json_object *value);
bool reply_bytes(struct exchange *exchange, const char *type, const struct buffer *bytes);
bool reply_source(struct exchange *exchange, const char *type, struct source source);
/* Answers 404 if there is no such regular file. */
bool reply_file(struct exchange *exchange, const char *type, const char *path, struct error *error);
/* Makes the reply a download. `name` must need no quoting. */
bool reply_name(struct exchange *exchange, const char *format, ...) PRINTF_LIKE(2);
void reply_header(struct exchange *exchange, const char *name, const char *value);
void reply_error(struct exchange *exchange, const struct error *error);
bool reply_redirect(struct exchange *exchange, const char *format, ...) PRINTF_LIKE(2);
/* Hands the reply to the HTTP server, for as long as that takes it. */
void reply_send(struct exchange *exchange, int channel);

/* {key: value}, which takes over the value. NULL if that is. */
json_object *wrapped(const char *key, json_object *value);

#define TYPE_JSON "application/json"
#define TYPE_HTML "text/html; charset=utf-8"
#define TYPE_BYTES "application/octet-stream"
