/* The agent's main loop, and what it does on the host's word. */
#pragma once

#include "introspection/agent/agent.h"

/* Gives each whole frame that has arrived to `obey`. It does not wait. Returns false if the port is not
 * joined. */
bool serve_hear_host(struct agent *agent, void (*obey)(struct agent *, struct frame, void *), void *context);
void serve_greet(struct agent *agent);
/* Gives the guest the plan's randomness and, unless that is 0, its date. */
void serve_refresh(struct agent *agent, const struct wire_sync *plan);
/* `init_waits` is closed once the agent is ready for init's first step. */
_Noreturn void serve(struct agent *agent, int init_waits);
