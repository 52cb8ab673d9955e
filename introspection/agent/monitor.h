/* The agent's side of the hooks. */
#pragma once

#include "common/error.h"
#include "introspection/agent/hooks/shared.h"
#include "introspection/outbox.h"

/* `parts` has the sum of the event's lengths. */
typedef void event_taker(void *context, const struct wire_event *event, const char *parts);

struct monitor {
    volatile struct hooks_shared *shared;
    struct bpf_object *object;
    struct ring_buffer *ring;
    int events, processes, written, stirs, timers; /* maps; the first wakes a poll for an urgent event */
    event_taker *take;
    void *context;
};

/* Loads and attaches every hook but the uprobes. They stay for as long as this process or a child of it. */
bool monitor_attach(struct monitor *monitor, bool with_wine, event_taker *take, void *context,
                    struct error *error);
/* Puts the hooks that are attached by now out of a sample's reach. */
void monitor_guard_hooks(struct monitor *monitor);
/* Hands over the waiting events. */
void monitor_drain(struct monitor *monitor);

/* No process that is alive now is the job's any longer. */
void monitor_disown(struct monitor *monitor);
/* The same for one process. */
void monitor_release(struct monitor *monitor, uint32_t pid);
/* For a reboot, which ends the job's processes with no exit of theirs. */
void monitor_report_ends(const struct monitor *monitor, struct outbox *outbox);
