/* Checks the options' values, and turns them into a request. */
#pragma once

#include "detonator/results/rule_plan.h"
#include "detonator/run/request.h"
#include "detonator/settings/options.h"

/* Both give nanoseconds. A date with no zone is UTC. */
bool values_parse_seconds(const char *text, int64_t *duration);
bool values_parse_date(const char *text, int64_t *date);
bool values_parse_switch(const char *text, bool *on);
/* As in "1.5 GiB" or "20M". Every unit is a power of 1024. */
bool values_parse_size(const char *text, int64_t *bytes);

/* Says where the option came from, what it is, and what it must be. Returns false. */
bool values_refuse(const struct options *options, enum option_id id, const char *wanted, struct error *error);
/* The same, for one value of an option that repeats. */
bool values_refuse_one(const struct options *options, enum option_id id, size_t index, const char *wanted,
                       struct error *error);
/* `choices` ends with NULL. Ignores case. */
bool values_choose(const struct options *options, enum option_id id, const char *const *choices,
                   const char *wanted, const char **choice, struct error *error);
bool values_take_count(const struct options *options, enum option_id id, unsigned most, unsigned *count,
                       struct error *error);
bool values_take_seconds(const struct options *options, enum option_id id, int64_t *duration,
                         struct error *error);
/* Leaves `bytes` alone if the option has no value. */
bool values_take_size(const struct options *options, enum option_id id, int64_t *bytes, struct error *error);
bool values_take_workers(const struct options *options, unsigned *workers, struct error *error);
bool values_take_switch(const struct options *options, enum option_id id, bool *on, struct error *error);

bool values_take_machine(const struct options *options, struct machine_choice *machine, struct error *error);
/* Fills in all but `home` and `sample`. The request borrows from the options. */
bool values_make_request(const struct options *options, struct run_request *request, struct error *error);
/* The same, but leaves `net` alone. */
bool values_fill_request(const struct options *options, struct run_request *request, struct error *error);
/* Borrows from the options too. */
struct rule_choice values_choose_rules(const struct options *options, const char *home);

/* The image for each sample that it can run. */
const char *values_main_image(const struct options *options);
