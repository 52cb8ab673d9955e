/* Answers a task from the evidence of an earlier one that ran the same files in the same way. */
#pragma once

#include "detonator/service/service.h"

/* The same for tasks whose runs would be alike. Its text is empty if this task's may not serve another. */
struct digest reuse_key(const struct service *service, json_object *task);
/* The {id, edition} of a task to answer this one from, or NULL. */
json_object *reuse_find(const struct service *service, struct queue *queue, json_object *task,
                        struct digest key);
/* Fills the folder, which is then to be analysed, if the task has such a `reuse` whose files can be had. */
bool reuse_copy(struct storage *storage, json_object *task, const char *folder);
