/* The memory that the hooks and the agent share: the one value of the map "shared". */
#pragma once

#include <linux/types.h>

struct hooks_shared {
    __u64 events_lost;
    __u32 agent_pid;
    __u32 recording;
    __u32 job_processes; /* live descendants of the agent */
    __u32 last_image;
};
