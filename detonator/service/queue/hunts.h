/* Hunts that were asked for through the API, and how far each has come. queue.h has the conventions. */
#pragma once

#include "detonator/service/queue/queue.h"

/* `request` and `progress` are as in hunt.h. `rules` has {name, kind, text} for each file. Gives {id}.
 * One that `is_elsewhere` is not for the hunter, and is only recorded. */
json_object *hunts_add(struct queue *queue, json_object *request, json_object *rules, json_object *progress,
                       const char *by, bool is_elsewhere, struct error *error);
/* Sets the progress of such a one. */
bool hunts_record(struct queue *queue, int64_t id, json_object *progress, json_object *match,
                  struct error *error);
/* {request, rules}. Refuses a hunt that there is not. */
json_object *hunts_read_rules(struct queue *queue, int64_t id, struct error *error);
/* The newest of those that were applied, as hunts_list gives them. */
json_object *hunts_list_applied(struct queue *queue, struct error *error);
/* Newest first, as {id, status, reason, submitter, created, request, progress}. */
json_object *hunts_list(struct queue *queue, int64_t before, int64_t limit, struct error *error);
/* The oldest that has not ended, with its `rules`. */
json_object *hunts_next(struct queue *queue, struct error *error);

struct hunt_step {
    const char *status; /* running, done, failed or cancelled */
    const char *reason; /* these three may be NULL */
    json_object *progress, *match;
};

/* Refuses a hunt that has ended. */
bool hunts_advance(struct queue *queue, int64_t id, const struct hunt_step *step, struct error *error);
json_object *hunts_matches(struct queue *queue, int64_t id, int64_t before, int64_t limit,
                           struct error *error);
