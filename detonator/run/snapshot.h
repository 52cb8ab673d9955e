/* The clean snapshot of an image on an engine and a machine, kept in HOME/snapshots. */
#pragma once

#include "detonator/run/guest.h"

struct snapshot_choice {
    const char *home;
    const struct engine *engine;
    const struct stored *image;
    struct machine_choice machine;
    bool is_for_reboot; /* it is of a new kernel that has not mounted its root yet */
};

/*
 * Boots the image and takes a snapshot first if there is none, or it is stale or damaged. The manifest's
 * `machine` is for profile_read.
 */
bool snapshot_obtain(const struct snapshot_choice *choice, const struct progress *progress,
                     struct stored *snapshot, struct error *error);

/* Hashes all of it. The error is store_open's. */
bool snapshot_verify(const struct snapshot_choice *choice, struct error *error);
