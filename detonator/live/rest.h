/* Brings a live guest to a point where nothing is on its way, and lets it go on. */
#pragma once

#include "detonator/live/live.h"

/* Then the machine is held, and the run's folder has all the evidence so far. A failure may set `has_fault`.
 */
bool rest_begin(struct live *live, struct error *error);
bool rest_end(struct live *live, struct error *error);
/* An idle guest is held while real time catches up. This ends that. */
bool rest_stop_dozing(struct live *live, struct error *error);
