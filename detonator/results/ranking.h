/* Analyses a run's folder. If several members of an archive ran, the worst becomes the folder's own. */
#pragma once

#include "detonator/results/analyse.h"

bool analyse_and_rank(const char *path, const struct buffer *plan, const struct progress *progress,
                      struct reports *reports, struct error *error);
