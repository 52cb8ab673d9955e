/* The first half of a run: it records evidence, and judges nothing. */
#pragma once

#include "detonator/run/request.h"

/* Returns the path of the run's folder as a new string, or NULL. */
char *detonate(const struct run_request *request, const struct progress *progress, struct error *error);
