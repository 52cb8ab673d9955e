/* The messages of one direction of a WebSocket (RFC 6455), also if they are compressed (RFC 7692). */
#pragma once

#include "capture/decode/web/exchanges.h"

enum websocket_opcode {
    WEBSOCKET_TEXT = 1,
    WEBSOCKET_BINARY = 2,
    WEBSOCKET_CLOSE = 8, /* this and the rest are for control */
    WEBSOCKET_PING = 9,
    WEBSOCKET_PONG = 10
};

typedef void websocket_listener(void *context, enum websocket_opcode opcode, struct cursor message);

struct websocket;

/* `room` bounds what compressed messages grow to, all together. */
struct websocket *websocket_open(size_t room, websocket_listener *hear, void *context);
/* Returns false once it will take no more. */
bool websocket_take(struct websocket *websocket, struct cursor bytes);
/* Tells the listener of what it has of a message that never ended. */
void websocket_finish(struct websocket *websocket);
void websocket_free(struct websocket *websocket);

bool websocket_is_asked_for(const struct http_exchange *exchange);
/* Appends a message as a server sends it. */
void websocket_write(struct buffer *frames, enum websocket_opcode opcode, struct cursor message);
