/* One attempt at a task, in a process of its own. Ending that process ends the run. */
#pragma once

#include "common/jail/message.h"
#include "detonator/service/service.h"

enum {
    ATTEMPT_STAGE = MESSAGE_OF_ROLE, /* a sentence about what it is doing */
    ATTEMPT_INDEX,                   /* more of the report's index; MESSAGE_DONE then has the folder's size */
    ATTEMPT_REFUSED,                 /* like MESSAGE_FAILED, but the task is at fault */
    ATTEMPT_LACKS,                   /* the name of the image that the sample needs */
    ATTEMPT_GAVE_UP,                 /* like MESSAGE_FAILED, but the store or a full disk is at fault */
};

/* Returns its pid, or -1 with the reason. The attempt sends messages to `socket`, and stores the task's
 * folder.
 */
pid_t attempt_start(const struct service *service, json_object *task, int *socket, struct error *error);
