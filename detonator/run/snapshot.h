/* The clean snapshot of an image on an engine, kept in HOME/snapshots. */
#pragma once

#include "common/stored/store.h"
#include "vmm/engine.h"

/* Indexes into an open snapshot's `fds`. */
enum snapshot_file {
    SNAPSHOT_MEMORY,
    SNAPSHOT_STATE
};

/* Boots the image and takes a snapshot first if there is none, or it is stale or damaged. */
bool snapshot_obtain(const char *home, const struct engine *engine, const struct stored *image,
                     const struct progress *progress, struct stored *snapshot, struct error *error);

/* Hashes all of it. The error is store_open's. */
bool snapshot_verify(const char *home, const struct engine *engine, const struct stored *image,
                     struct error *error);
