/* DNS over HTTPS: in messages as RFC 8484 has it, and in the JSON that the public resolvers also speak. */
#pragma once

#include "capture/decode/dns.h"
#include "capture/decode/web/exchanges.h"

#define DOH_MESSAGE_TYPE "application/dns-message"
#define DOH_JSON_TYPE "application/dns-json"

struct doh {
    struct buffer query; /* a DNS message; empty unless the request asks about a name */
    bool is_json;
};

/* The caller frees the query. */
struct doh doh_read_request(const struct http_exchange *exchange);
/* Appends the response's body as a DNS message. */
void doh_read_response(const struct doh *doh, struct cursor body, struct buffer *message);
/* Appends a DNS response as such a body. */
void doh_write_response(const struct doh *doh, struct cursor message, struct buffer *body);
