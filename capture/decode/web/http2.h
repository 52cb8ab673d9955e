/* HTTP/2 on one connection, as an onlooker reads it (RFC 9113). nghttp2 unpacks the headers. */
#pragma once

#include "capture/decode/web/exchanges.h"

struct http2;

/* As in http.h. The authority is listed as a `host` header. */
struct http2 *http2_open(struct exchanges *exchanges);
void http2_free(struct http2 *http2);
bool http2_take(struct http2 *http2, int direction, struct cursor bytes, int64_t time);
