/* One request and its reply, as the files that read it share it. */
#pragma once

#include "common/buffer.h"
#include "introspection/agent/hooks/wine_protocol.h"
#include "introspection/agent/wine/exchanges.h"

#define THIS_PROCESS 0xffffffff
#define KEY_BYTES 2048
#define VALUE_BYTES 16384
#define WINDOWS_PID 0 /* windows' handles belong to no process */
#define STATUS_DENIED 0xc0000022

struct handles {
    uint32_t pid;
    char **names;
    size_t count;
};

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
/* These note what a handle now stands for. The second is for one of the asking process's. */
void exchanges_remember(struct exchanges *exchanges, uint32_t pid, uint32_t handle, const char *name);
void exchange_remember(const struct exchange *exchange, uint32_t handle, const char *name);

/* Takes every exchange, and reports those in which one process reaches into another. */
void reach_take(struct exchange *exchange);
/* A process has started, and says who it is. */
void reach_meet(const struct exchange *exchange, const char *program);
