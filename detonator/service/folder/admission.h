/* Turns a taken file and its options into a task. One that cannot run becomes a refused task. */
#pragma once

#include "detonator/service/folder/inputs.h"

struct admission {
    const char *key;
    int folder;
    const char *file, *options; /* names in that folder; `options` may be NULL */
};

/* Fails only for a cause that may pass. */
bool admission_submit(const struct inbox *inbox, const struct admission *admission, struct error *error);

/* Opens a regular file for reading, and refuses anything else without opening it. Returns -1 with the reason.
 */
int admission_open(int folder, const char *name, struct error *error);
