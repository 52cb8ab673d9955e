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
    ATTEMPT_REUSED,                  /* the earlier task's evidence has served, and no guest ran */
    ATTEMPT_TASK,                    /* to the attempt: a descriptor that has its task */
};

/* The process exits with this plus the errno, if it cannot send how it ended. */
#define ATTEMPT_UNHEARD_STATUS 100

/*
 * Starts the process, which then waits for its task; if it is to be `warm`, with a guest and an analysis at
 * the ready. Returns its pid, or -1 with the reason. It sends messages to `socket`, and stores the task's
 * folder.
 */
pid_t attempt_start(const struct service *service, bool warm, int *socket, struct error *error);
/* The task may have `reuse`, as reuse_find gives it. */
bool attempt_give(int socket, json_object *task, struct error *error);
