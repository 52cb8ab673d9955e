/* What the servers of HTTP/1, HTTP/2 and WebSocket share. */
#pragma once

#include "capture/decode/web/exchanges.h"
#include "capture/internet/replies.h"
#include "capture/internet/session.h"

/* Of the bodies that wait for an answer on one connection. Rules that match on a body see no more. */
#define WEB_BODY_ROOM MIB

/* The reply has every header but those of its version of HTTP. */
struct reply web_answer(struct session *session, const struct http_exchange *exchange);

/* Adds the headers that accept a WebSocket. */
void websocket_accept(const struct http_exchange *exchange, struct reply *reply);
/* Makes the session a WebSocket to that place. `frames` may be NULL. */
void websocket_begin(struct session *session, const char *host, const char *path,
                     const struct dialogue *frames);
