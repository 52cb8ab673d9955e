/* The process that owns a live guest. It outlasts the command that started it. */
#pragma once

#include "detonator/live/live.h"

/* Forks it, and returns once the guest takes requests. The caller must have only one thread. */
bool supervisor_start(const struct place *place, const struct live_terms *terms,
                      const struct progress *progress, struct error *error);
