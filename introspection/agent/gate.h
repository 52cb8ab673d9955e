/*
 * Decides when time may be skipped. Both engines jump to the next timer whenever the processor halts, so a
 * thread of the lowest priority spins unless the disk, the channel and the network are all quiet.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "introspection/agent/monitor.h"

/* The agent's thread outranks the gate's on the only vCPU, so it is never interrupted by it. */
struct gate {
    int asking; /* readable when the gate wants a status sent, to be answered by a grant */

    volatile struct hooks_shared *shared;
    struct ring_buffer *stirs;
    int bell, disks[2], statistics;
    _Atomic enum gate_mode {
        GATE_SHUT,
        GATE_WATCHFUL,
        GATE_ABSENT /* the machine does not jump, so there is nothing to hold back */
    } mode;
    _Atomic bool stalled, asked, waiting;
    _Atomic uint64_t changes;
    volatile struct wire_grant grant;
};

/* It starts shut. */
bool gate_start(struct gate *gate, const struct monitor *monitor, int proc, struct error *error);
void gate_set_mode(struct gate *gate, enum gate_mode mode);
void gate_grant(struct gate *gate, struct wire_grant grant);
/* The channel takes no more for now, or does again. */
void gate_stall(void *gate, bool stalled);
/* For the agent's thread: whether nothing else is ready to run, or waits for the disk. */
bool gate_finds_idle(const struct gate *gate, int statistics);
