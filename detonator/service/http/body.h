/* Takes a request's head, fields and files from the HTTP server. Files go to the disk as they arrive. */
#pragma once

#include "detonator/service/http/exchange.h"

/* These two read from the request's channel. The server is jailed for being exposed, so it is not trusted. */
bool body_receive_head(struct exchange *exchange, int channel);
bool body_receive(struct exchange *exchange, int channel, struct error *error);

/* Whether the length that the request announces may be sent now. */
bool body_check_announced(struct exchange *exchange, struct error *error);
/* The most that the route's body may have. */
int64_t body_limit(const struct exchange *exchange);
