/* The analyst's commands, shells and copies in a live guest. Each is a child, whose streams go to the host.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "common/limits.h"
#include "introspection/agent/monitor.h"

#define SESSIONS_POLLED (4 * LIMIT_LIVE_SESSIONS)

struct session {
    uint32_t id; /* 0 if the place is free */
    pid_t pid;   /* 0 once it has been waited for */
    int status, end;
    int input, outputs[2];
    int reader; /* of the input, so that a write to it never raises SIGPIPE */
    struct buffer pending;
    bool is_terminal, is_samples, is_closed;
    bool owes_taken, may_send;
};

/* Starts zeroed but for the first two. */
struct sessions {
    struct outbox *outbox;
    const struct monitor *monitor;
    struct session places[LIMIT_LIVE_SESSIONS];
};

/* Takes a WIRE_SESSION. Returns the number of a SESSION_OPEN, and otherwise -1. */
int sessions_obey(struct sessions *sessions, struct cursor payload);
/* Adds what to wait for, which is at most SESSIONS_POLLED, and returns how many that is. */
size_t sessions_list_waits(const struct sessions *sessions, struct pollfd *fds);
/* Moves whatever can be moved. */
void sessions_pump(struct sessions *sessions);
bool sessions_are_open(const struct sessions *sessions);
void sessions_close_all(struct sessions *sessions);
