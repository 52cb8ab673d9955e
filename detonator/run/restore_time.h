/* Measures a restore, for the self-test and the benchmark. */
#pragma once

#include "detonator/run/snapshot.h"

/*
 * Sets the seconds from starting the engine's program, jail and all, to the restored agent's first reply.
 * Takes the snapshot first if there is none.
 */
bool restore_time_measure(const char *home, const struct engine *engine, const struct stored *image,
                          double *seconds, struct error *error);
