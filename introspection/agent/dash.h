/* Finds functions in dash, which has no symbols, by stepping through a short script and watching its calls.
 */
#pragma once

#include <stddef.h>

#include "introspection/agent/hooks/shared.h"

/* Offsets in the file. One that was not found is 0. */
struct dash_functions {
    size_t evaluate, builtins[BUILTINS_OF_DASH];
};

/* The process must have no other child. */
struct dash_functions dash_find_functions(const char *path);
