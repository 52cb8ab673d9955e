/*
 * A running machine's RAM, seen from outside. It is a private mapping of a snapshot, so the pages that are
 * the process's own are those that the guest has changed. Their bytes are copied, and never looked at.
 */
#pragma once

#include <sys/types.h>

#include "common/buffer.h"

struct ram {
    pid_t process;
    size_t bytes;
};

/* How much memory of its own the process has, or 0 if that cannot be read. */
size_t ram_count_touched(pid_t process);
/* Appends the changed pages of a held machine to a file, as common/stored/pages.h packs them. */
bool ram_save(struct ram ram, int file, struct error *error);
bool ram_load(struct ram ram, struct cursor packed, struct error *error);
