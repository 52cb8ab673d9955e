/* What analysts say of a task: comments, and verdicts in place of the analysis's. queue.h has the
 * conventions. */
#pragma once

#include "detonator/service/queue/queue.h"

bool queue_comment(struct queue *queue, int64_t id, const char *text, const char *by, struct error *error);
/* With no `verdict`, the task has the analysis's again. */
bool queue_overrule(struct queue *queue, int64_t id, const char *verdict, const char *reason, const char *by,
                    struct error *error);

/* What present_run takes as `later`, for a task that has its history. */
json_object *task_describe_later(json_object *task);
