/* Cuts Windows programs out of a process's memory. */
#pragma once

#include "introspection/agent/wine/trace.h"

/* Call it for each "MZ" in a dump. What Wine loaded from a file is left alone. */
void carving_try(struct trace *trace, const struct wire_event *about, uint64_t address);
/* The length of the library of PowerShell or .NET that starts there, or 0. A dump leaves those out. */
uint64_t carving_runtime_bytes(const struct trace *trace, uint32_t pid, uint64_t address);
