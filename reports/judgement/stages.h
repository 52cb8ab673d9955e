/* Signs that a run showed only the first stage of its sample. */
#pragma once

#include "common/stored/json.h"

/* Adds a sentence for each, which says what re-run would tell more. `entry` is the file that ran. */
void stages_list_doubts(json_object *report, struct cursor entry, struct strings *doubts);

/* Whether a process ran this row of `dropped` from a file. `programs` is that of stages_programs. */
bool stages_was_run(json_object *programs, json_object *file);
/* The URL of a row of `dropped`: the one whose copy was run, else the first, else NULL. */
const char *stages_origin(json_object *programs, json_object *file);
/* The files whose code ran, each as a key, with the index of its first process. */
json_object *stages_programs(json_object *report);
