/* Runs a sample again in the image that has what it lacked. */
#pragma once

#include "detonator/results/analyse.h"
#include "detonator/run/request.h"

/*
 * Call it with the reports of the request's run in `folder`. If the analyst left the image open, and a better
 * one is to be had, the run in that takes the place of both, unless it fails or hides what the first showed.
 */
bool rerun_if_lacking(const struct run_request *request, const char *folder, const struct buffer *plan,
                      const struct progress *progress, struct reports *reports, struct error *error);
