/* HTTP/1 on one connection, by libhtp. Chunked, gzip and deflate encodings are decoded. */
#pragma once

#include "capture/decode/web/exchanges.h"

struct http;

/* It adds what it reads to `exchanges`, which must outlast it. */
struct http *http_open(struct exchanges *exchanges);
void http_free(struct http *http);

/* Give it a request before its response. Returns false once it will take no more in that direction. */
bool http_take(struct http *http, int direction, struct cursor bytes, int64_t time);
/* Ends a body that lasts until the connection does. */
void http_finish(struct http *http);
