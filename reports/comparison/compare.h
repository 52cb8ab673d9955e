/* What differs between reports, by their `behaviour`. docs/comparing.md describes the results. */
#pragma once

#include "common/stored/json.h"

/* {same, first, second, only_in_first[], only_in_second[], ended_differently[]} */
json_object *compare_pair(json_object *first, json_object *second);
void compare_write_pair(struct buffer *text, json_object *comparison);

/*
 * Completes one sample of batch.json. `sample` has its `runs`, each with a `net`, a `status` and a `reason`.
 * `reports` has the report of each run, or null.
 */
void compare_modes(json_object *sample, json_object *reports);
/* Puts the samples whose modes differ most first. */
void compare_sort_samples(json_object *samples);
