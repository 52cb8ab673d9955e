/* Makes events of what Wine's programs ask of its server: processes, the registry, mutexes and windows. */
#pragma once

#include <stdint.h>

#include "common/buffer.h"
#include "common/memory.h"
#include "introspection/agent/hooks/wine_protocol.h"
#include "introspection/wire.h"

#define EXCHANGES_PENDING 64

/* Starts zeroed, but for the first three. */
struct exchanges {
    /* `parts` has the sum of the event's lengths. */
    void (*report)(void *context, const struct wire_event *event, const char *parts);
    void *context;
    bool is_wine_10;

    struct handles *processes; /* what each one's handles stand for */
    size_t process_count;
    struct pending_launch {
        uint32_t windows_pid, parent;
        char *texts[3];
    } pending[EXCHANGES_PENDING];
    size_t launches;
    struct member {       /* a process or a thread, by a quarter of its number in Windows */
        uint32_t process; /* that number */
        uint32_t pid;     /* this and the rest are a process's alone */
        char *program;
        bool is_altered; /* another process may have replaced its program */
        bool is_entered; /* or put any code into it */
    } * members;
    size_t member_count;
};

/* Takes a REQUEST_WINE. Handles outlast a job, so it needs those from before the snapshot too. */
void exchanges_take(struct exchanges *exchanges, const struct wire_event *event, const char *parts);
enum wine_request exchanges_meaning(const struct exchanges *exchanges, uint32_t code);
/* These give NULL if they do not know: the key that a handle stands for, and another process's program. */
const char *exchanges_name(const struct exchanges *exchanges, uint32_t pid, uint32_t handle);
const char *exchanges_program(const struct exchanges *exchanges, uint32_t pid, uint32_t handle);
bool exchanges_is_altered(const struct exchanges *exchanges, uint32_t pid);
bool exchanges_is_entered(const struct exchanges *exchanges, uint32_t pid);
void exchanges_forget(struct exchanges *exchanges, uint32_t pid);
void exchanges_free(struct exchanges *exchanges);
