/* Makes events of the API calls in Wine's relay trace. */
#pragma once

#include "introspection/agent/wine/exchanges.h"

#define CALL_ARGUMENTS 12
#define CALLS_PENDING 128

/* Reads a process's memory. Returns how many bytes it could. */
typedef size_t memory_reader(void *context, uint32_t pid, uint64_t address, void *bytes, size_t length);

/* Starts zeroed, but for the first two. Events go where the exchanges' do, and `read` has that context too.
 */
struct calls {
    const struct exchanges *exchanges;
    memory_reader *read;

    struct pending_call {
        struct wire_event event;
        uint32_t thread;
        const char *row; /* of apis.txt */
        char name[48];
        uint64_t arguments[CALL_ARGUMENTS];
    } pending[CALLS_PENDING];
    size_t count;
};

/* Adds the names of all the functions, each followed by a semicolon. */
void calls_list(struct buffer *names);
/* `text` starts with "Call " or "Ret  ". The caller must not have gone on from a return yet. */
void calls_take(struct calls *calls, const struct wire_event *event, uint32_t thread, const char *text);
/* Reports the calls of a process, or of all if that is 0, which have not returned. */
void calls_flush(struct calls *calls, uint32_t pid);
/* Whether apis.txt has that function. */
bool calls_has(const char *function);
