/* Control groups, which keep a job from taking the memory that the agent needs. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Call once init has booted. Moves the agent to the root group, and makes the group for jobs. */
void groups_arrange(void);
/* As fork, with the child in the group for jobs if there is one. */
pid_t groups_fork(void);
/* What the job or the services need beyond this goes to the scratch disk. 0 is nearly all of the RAM. */
void groups_limit_memory(uint64_t bytes);
