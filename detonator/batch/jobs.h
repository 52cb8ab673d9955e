/* A batch's runs, each in a process of its own, so that none can end the rest. */
#pragma once

#include <sys/types.h>

#include "detonator/batch/batch.h"

struct job {
    const char *sample;
    const struct batch_mode *mode;
    char *folder; /* from the batch's */
    unsigned turn;
    pid_t pid;
    bool reported;
    struct error error; /* otherwise */
};

/* `jobs` must be in memory that is shared with children. */
void jobs_run(const struct batch *batch, struct job *jobs, size_t count);
