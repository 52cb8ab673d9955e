/* Copying one queue into another, with its files. Services may be running on both. */
#pragma once

#include "detonator/service/queue/queue.h"

struct transfer {
    struct queue *from, *to;
    const struct progress *progress;
    int64_t copied, present; /* tasks that `to` has gained, and those that it had already */
    int64_t damaged;         /* those of the first that lack a file, since `from` did */
};

/*
 * Adds to `to` what it lacks, and changes nothing that it has, so a transfer that was cut short can be run
 * again. Each task arrives whole. Refuses, before any change, if the two have different things under one
 * number.
 */
bool transfer_run(struct transfer *transfer, struct error *error);

/* A backup is a compressed tar archive of a state folder, which docs/formats.md describes. */

/* From `transfer->from`. The file appears whole or not at all. */
bool backup_write(struct transfer *transfer, const char *path, struct error *error);
/* Into `transfer->to`. */
bool backup_restore(struct transfer *transfer, const char *path, struct error *error);
