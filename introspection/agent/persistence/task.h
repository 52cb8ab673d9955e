/* A file of Windows' Task Scheduler. */
#pragma once

#include <time.h>

#include "common/buffer.h"

struct task {
    char *command; /* a new string; NULL if it starts no program */
    time_t first;  /* when it is first due after it was written; 0 if no time is set, or that has passed */
    bool at_boot, at_login; /* the second also stands for an idle computer and for events */
};

/* The guest's time zone is UTC. */
struct task task_parse(struct cursor file, time_t written);
