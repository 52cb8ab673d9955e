/* The commands that the image runs by itself as it boots, learnt from the boot that its snapshot is of. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "introspection/wire.h"

#define ROUTINE_COMMANDS 1024

/* Starts zeroed. */
struct routine {
    size_t count;
    __u64 hashes[ROUTINE_COMMANDS];
};

/* Both take an exec. Commands that differ only in their numbers are the same. */
void routine_learn(struct routine *routine, const struct wire_event *exec, const char *parts);
bool routine_has(const struct routine *routine, const struct wire_event *exec, const char *parts);
