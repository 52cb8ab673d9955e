/* The evidence of an earlier run, packed unread for the simulated internet to replay. */
#pragma once

#include "common/buffer.h"

/* Appends it as replay_load takes it, with that of the run's other members. Refuses what is not a run's
 * folder. */
bool replayed_pack(const char *folder, struct buffer *files, struct error *error);
