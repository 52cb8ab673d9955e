/* Finds Windows commands and URLs in bytes that were not run, and in the Base64 that those hold. */
#pragma once

#include "common/buffer.h"
#include "common/stored/json.h"

/* Adds `commands` [{text, decoded}] and `urls` to the object. */
void commands_extract(json_object *found, struct cursor bytes);

/* The texts that the Base64 in a command stands for, one on each line, as a new escaped string. */
char *commands_decode(const char *command);
