/* Sends the host the memory of the processes that the hooks have marked. */
#pragma once

#include "introspection/agent/monitor.h"
#include "introspection/agent/wine/trace.h"
#include "introspection/outbox.h"

struct dumps {
    struct outbox *outbox;
    const struct monitor *monitor;
    int proc;
    struct trace *trace; /* NULL unless Windows programs are to be cut out */
    bool only_job;       /* the guest's own programs make code too, as a browser does */

    uint32_t omitted;
    size_t count, bytes;
};

void dumps_begin(struct dumps *dumps);
/* For a REQUEST_DUMP. The agent must not sleep between the event and this. */
void dumps_take_request(struct dumps *dumps, const struct wire_event *request);
/* At the end of the job. */
void dumps_take_living(struct dumps *dumps);
