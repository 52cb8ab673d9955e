/* Finds Windows commands and URLs in bytes that were not run, and in the Base64 that those hold. */
#pragma once

#include "reports/model/model.h"

/* Adds to the `commands` and the `urls`. */
void commands_extract(struct arena *arena, struct cursor bytes, struct static_facts *found);
/* The texts that the Base64 in a command stands for, one on each line; NULL if there are none. */
const char *commands_decode(struct arena *arena, const char *command);
