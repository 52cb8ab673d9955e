/* Makes events of what Wine's programs ask of its server: processes, the registry, mutexes and windows. */
#pragma once

#include <stdint.h>

#include "common/memory.h"
#include "introspection/wire.h"

#define EXCHANGES_PENDING 64

/* Starts zeroed, but for `report` and `context`. */
struct exchanges {
    /* `parts` has the sum of the event's lengths. */
    void (*report)(void *context, const struct wire_event *event, const char *parts);
    void *context;

    struct handles *processes; /* what each one's handles stand for */
    size_t process_count;
    struct pending_launch {
        uint32_t windows_pid, parent;
        char *texts[3];
    } pending[EXCHANGES_PENDING];
    size_t launches;
};

/* Takes a REQUEST_WINE. Handles outlast a job, so it needs those from before the snapshot too. */
void exchanges_take(struct exchanges *exchanges, const struct wire_event *event, const char *parts);
void exchanges_forget(struct exchanges *exchanges, uint32_t pid);
void exchanges_free(struct exchanges *exchanges);
