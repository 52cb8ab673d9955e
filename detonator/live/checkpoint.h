/* A checkpoint: a folder with the evidence so far, and what the machine has changed since its snapshot. */
#pragma once

#include "detonator/live/live.h"

#define CHECKPOINT_RECORD "checkpoint.json"
#define CHECKPOINT_FILES "state", "pages", "scratch"

/* These two are for a guest at rest, and make the folder. The first writes only an ordinary run's. */
bool checkpoint_copy_evidence(struct live *live, const char *path, struct error *error);
bool checkpoint_write(struct live *live, const char *path, struct error *error);
/* Puts a checkpoint on the disk for good, and gives it its name. It replaces one that has that already. */
bool checkpoint_publish(const char *staging, const char *path, struct error *error);
/* Starts the guest of `live->terms` again. */
bool checkpoint_restore(struct live *live, struct error *error);
