/* Which layers of the jail hold a live role, as the kernel reports them and not as we meant to set them. */
#pragma once

#include <sys/types.h>

#include "common/memory.h"

/* Adds a line for each layer that is in force. Fails, naming the first that is not. */
bool audit_process(pid_t pid, struct strings *layers, struct error *error);
