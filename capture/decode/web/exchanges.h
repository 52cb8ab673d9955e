/* Requests and their responses on one connection, in either version of HTTP. */
#pragma once

#include "capture/decode/flows.h"
#include "common/memory.h"

struct http_message {
    struct strings headers; /* "Name: value" */
    struct buffer body;
    bool has_headers, whole;
    bool cut; /* the body was over the limit */
};

struct http_exchange {
    int64_t time;
    char *method, *target; /* NULL until the request's first line is whole */
    bool keeps_alive;
    uint32_t stream; /* 0 in HTTP/1 */
    int status;      /* 0 if there was no answer */
    struct http_message messages[DIRECTIONS];
};

/* Starts zeroed but for `body_room`, which bounds all the bodies together. */
struct exchanges {
    struct http_exchange **items;
    size_t count, body_room;
    bool overflowed; /* there were more requests than it holds */
};

/* Returns NULL if there is no room. */
struct http_exchange *exchanges_add(struct exchanges *exchanges, int64_t time);
void exchanges_add_body(struct exchanges *exchanges, struct http_message *message, struct cursor part);
/* NULL past the last. */
struct http_exchange *exchanges_at(const struct exchanges *exchanges, size_t index);
void exchanges_free(struct exchanges *exchanges);

/* The value of a header, or "". */
const char *http_header(const struct http_message *message, const char *name);

/* Where a request was aimed. `host` is in lower case, with no port. */
struct http_place {
    char *host;
    const char *path; /* with the query; it points into the exchange */
};

/* `fallback` is the host of a request that names none. The caller frees the host. */
struct http_place http_place(const struct http_exchange *exchange, const char *fallback);
