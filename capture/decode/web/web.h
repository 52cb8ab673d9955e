/* All that was said in HTTP on a connection that has ended. */
#pragma once

#include "capture/decode/web/exchanges.h"

struct web {
    struct exchanges exchanges;
    const struct http_exchange *upgrade; /* the one that made it a WebSocket, or NULL */
    size_t frames_start[DIRECTIONS];     /* where that one's frames start in each stream */
};

/* Free its exchanges afterwards. */
struct web web_read(const struct stream *const sides[DIRECTIONS], size_t body_room);
