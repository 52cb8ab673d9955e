/* A batch's runs, each in a process of its own, so that none can end the rest. */
#pragma once

#include <sys/types.h>

#include "detonator/batch/batch.h"

struct batch_item {
    const char *sample;
    const struct batch_mode *mode;
    char *folder; /* from the batch's */
    pid_t pid;
    bool reported;
    struct error error; /* otherwise */
};

/* `items` must be in memory that is shared with children. */
void batch_items_run(const struct batch *batch, struct batch_item *items, size_t count);
