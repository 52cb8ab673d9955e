/* Checks the options' values, and turns them into a request. */
#pragma once

#include "detonator/cli/options.h"
#include "detonator/run/request.h"

/* Both give nanoseconds. A date with no zone is UTC. */
bool values_parse_seconds(const char *text, int64_t *duration);
bool values_parse_date(const char *text, int64_t *date);

/* Says where the option came from, what it is, and what it must be. Returns false. */
bool values_refuse(const struct options *options, enum option_id id, const char *wanted, struct error *error);
/* `choices` ends with NULL. Ignores case. */
bool values_choose(const struct options *options, enum option_id id, const char *const *choices,
                   const char *wanted, const char **choice, struct error *error);
bool values_take_count(const struct options *options, enum option_id id, unsigned most, unsigned *count,
                       struct error *error);
bool values_take_switch(const struct options *options, enum option_id id, bool *on, struct error *error);

/* Fills in all but `home` and `sample`. The request borrows from the options. */
bool values_make_request(const struct options *options, struct run_request *request, struct error *error);
/* The same, but leaves `net` alone. */
bool values_fill_request(const struct options *options, struct run_request *request, struct error *error);
