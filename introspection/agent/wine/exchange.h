/* One request and its reply, as exchanges.c and reach.c share it. */
#pragma once

#include "common/buffer.h"
#include "introspection/agent/hooks/wine_protocol.h"
#include "introspection/agent/wine/exchanges.h"

#define THIS_PROCESS 0xffffffff

struct exchange {
    struct exchanges *exchanges;
    struct wire_event event;
    enum wine_request kind;
    struct wine_request_block request;
    struct wine_reply_block reply;
    struct cursor data;
};

bool exchange_has_failed(const struct exchange *exchange);
/* `texts` ends with NULL. */
void exchange_report(const struct exchange *exchange, enum wire_kind kind, const char *const *texts,
                     uint64_t first, uint64_t second);
/* Notes what one of the asking process's handles now stands for. */
void exchange_remember(const struct exchange *exchange, uint32_t handle, const char *name);

/* Takes every exchange, and reports those in which one process reaches into another. */
void reach_take(struct exchange *exchange);
/* A process has started, and says who it is. */
void reach_meet(const struct exchange *exchange, const char *program);
