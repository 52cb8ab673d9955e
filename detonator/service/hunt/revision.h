/* Judging a stored run again. The work is done on a copy, so that its folder is never half changed. */
#pragma once

#include "detonator/results/analyse.h"
#include "detonator/service/queue/queue.h"

struct revision {
    const char *home;
    struct queue *queue;
    const struct buffer *plan;
    const struct progress *progress;
    bool keep; /* else nothing is changed */
    const char *by;
    int64_t hunt; /* for the task's history, or 0 */
};

/* Both give {before, after, changed} as queue_revise does, and fill `reports`. */
json_object *revise_task(const struct revision *revision, int64_t id, struct reports *reports,
                         struct error *error);
/* For a run that is no task. */
json_object *revise_folder(const struct revision *revision, const char *folder, struct reports *reports,
                           struct error *error);
