/*
 * Which of the guest's program images are the sample's, and their tree. A fork whose only purpose was an
 * exec is no process of its own: what it did before the exec, such as opening a redirection, is its parent's.
 */
#pragma once

#include "common/stored/json.h"

struct processes;

/* `started` is the guest time from which `t` counts. */
struct processes *processes_make(int64_t started);
void processes_free(struct processes *processes);

/* Give it every event, and then processes_finish. */
void processes_take(struct processes *processes, json_object *event);
/* Returns the report's list, and sets how many it had no room for. */
json_object *processes_finish(struct processes *processes, size_t *omitted);

/* These follow processes_finish. */
bool processes_owns(const struct processes *processes, json_object *event);
/* The id of the process that an event is listed under; 0 if there is none. */
int64_t processes_id(const struct processes *processes, json_object *event);
/* An id as the report has it: null for 0. */
json_object *processes_reference(int64_t id);
/* An event's `t`. */
json_object *processes_time(const struct processes *processes, int64_t guest_time);

/* The name of the errno that an event failed with, or NULL. */
const char *processes_error(json_object *event);

/* Adds `exit_key` and "signal" for a status of wait, or nulls for a negative one. */
void processes_put_status(json_object *object, const char *exit_key, int64_t status);
