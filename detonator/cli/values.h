/* Checks the options' values, and turns them into a request. */
#pragma once

#include "detonator/cli/options.h"
#include "detonator/run/request.h"

/* Both give nanoseconds. A date with no zone is UTC. */
bool values_parse_seconds(const char *text, int64_t *duration);
bool values_parse_date(const char *text, int64_t *date);

/* Fills in all but `home` and `sample`. The request borrows from the options. */
bool values_make_request(const struct options *options, struct run_request *request, struct error *error);
