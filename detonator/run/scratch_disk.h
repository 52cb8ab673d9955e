/*
 * A guest's scratch disk: swap space, where its files and memory go when its RAM is full. Each guest has a
 * new one, which has no name and so ends with it. A snapshot has nothing on it.
 */
#pragma once

#include "common/error.h"
#include "introspection/wire.h"

/* Both return a descriptor, or -1. This one takes room in the state folder as it is written. */
int scratch_disk_make(const char *home, struct error *error);
/* For the boot that takes a snapshot. Every write to it fails, so the guest keeps everything in RAM. */
int scratch_disk_make_sealed(const struct wire_machine *machine, struct error *error);
