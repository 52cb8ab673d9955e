/*
 * What outlasts a reboot. The guest's changes to its disk are in its RAM, so the agent gives them to the host
 * as the kernel goes down, and the next kernel's agent takes them back before it mounts the root.
 */
#pragma once

#include "common/memory.h"
#include "introspection/agent/machine/routine.h"
#include "introspection/outbox.h"

/* What the agent itself has to remember. */
struct memento {
    int64_t date;
    uint64_t sequence;
    uint32_t last_instance;
    struct routine routine;
};

/* Sends that, and the tree in the current folder. Returns false if they are too large. */
bool carry_out(struct outbox *outbox, const struct memento *memento);

/* Starts zeroed but for `file`, which is -1. */
struct arrival {
    struct memento memento;
    char *path;
    int file;
};

/* Takes one WIRE_CARRY, and builds the tree in the current folder. */
void carry_in(struct arrival *arrival, struct cursor payload);
