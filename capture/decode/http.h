/* HTTP/1 on one connection, by libhtp. Chunked, gzip and deflate encodings are decoded. */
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
    int status; /* 0 if there was no answer */
    struct http_message messages[DIRECTIONS];
};

struct http;

/* `body_room` bounds all the bodies together. */
struct http *http_open(size_t body_room);
void http_free(struct http *http);

/* Give it a request before its response. Returns false once it will take no more in that direction. */
bool http_take(struct http *http, int direction, struct cursor bytes, int64_t time);
/* Ends a body that lasts until the connection does. */
void http_finish(struct http *http);

/* NULL past the last. */
const struct http_exchange *http_exchange(const struct http *http, size_t index);
/* Whether there were more requests than it holds. */
bool http_overflowed(const struct http *http);

/* The value of a header, or "". */
const char *http_header(const struct http_message *message, const char *name);

/* Where a request was aimed. `host` is in lower case, with no port. */
struct http_place {
    char *host;
    const char *path; /* with the query; it points into the exchange */
};

/* `fallback` is the host of a request that names none. The caller frees the host. */
struct http_place http_place(const struct http_exchange *exchange, const char *fallback);
