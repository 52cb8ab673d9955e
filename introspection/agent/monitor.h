/* The agent's side of the hooks. */
#pragma once

#include "introspection/agent/hooks/shared.h"
#include "introspection/agent/outbox.h"

struct monitor {
    volatile struct hooks_shared *shared;
    struct ring_buffer *ring;
};

/* Loads and attaches every hook. They stay for as long as this process or a child of it. */
bool monitor_attach(struct monitor *monitor, struct outbox *outbox, struct error *error);
/* Readable when there is an urgent event. */
int monitor_fd(const struct monitor *monitor);
/* Moves the waiting events to the outbox. */
void monitor_drain(struct monitor *monitor);
