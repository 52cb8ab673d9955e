/* All that the agent does about Wine, in an image that has it. */
#pragma once

#include "introspection/agent/hooks/shared.h"
#include "introspection/agent/wine/screens.h"
#include "introspection/agent/wine/trace.h"

/* Starts zeroed, but for `outbox`, `take`, `context` and `proc`. */
struct wine {
    struct exchanges exchanges;
    struct trace trace;
    struct screens screens;
    struct outbox *outbox;
    void (*take)(void *context, const struct wire_event *event, const char *parts);
    void *context;
    int proc, memory; /* the second is open for `memory_pid` */
    uint32_t memory_pid;
    bool has_user; /* who presses buttons in this job */
    bool is_held;
    pid_t server;
};

/* The events that it makes go to `take`, as the hooks' do. */
void wine_start(struct wine *wine, volatile struct hooks_shared *shared, bool is_wine_10);
void wine_begin(struct wine *wine, const struct wire_sync *plan);
/* Returns whether the event was a request of its own, and goes no further. */
bool wine_take_request(struct wine *wine, const struct wire_event *event, const char *parts);
/* Give it every other event of a job that is recorded. */
void wine_notice(struct wine *wine, const struct wire_event *event, const char *parts);
/* Takes a picture if one is due, and then lets the user act. */
void wine_look(struct wine *wine, bool is_end);
/* Wine's server wakes 60 times a second, which makes skipping hours slow. This stops it, or lets it go on. */
void wine_hold(struct wine *wine, bool wanted);
