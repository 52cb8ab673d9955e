/*
 * Keeps slow callers from starving the others. Each connection has a deadline, and is cut when that passes.
 * When all places are taken, a newcomer takes that of a connection with no accepted request, or else the one
 * most behind.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/limits.h"

struct caller {
    int fd;
    bool present, cut, accepted;
    int64_t deadline;
};

struct gate {
    pthread_mutex_t lock;
    struct caller callers[LIMIT_CALLERS];
};

/* Returns NULL, and cuts the connection, if there is no place. The other functions accept that. */
struct caller *gate_enter(struct gate *gate, int fd);
void gate_leave(struct gate *gate, struct caller *caller);

/* From now on it has a few seconds: for its next request's headers, or if it is `accepted`, for its body to
 * start. */
void gate_expect(struct gate *gate, struct caller *caller, bool accepted);
/* Bytes of a body earn it more time. */
void gate_credit(struct gate *gate, struct caller *caller, size_t bytes);
/* It waits for us, or takes its reply. */
void gate_excuse(struct gate *gate, struct caller *caller, int64_t duration);

void gate_cut_late(struct gate *gate);
