/* Where a cgroup (version 2) is delegated to us, each role gets one of its own below it. */
#pragma once

#include "common/error.h"
#include "common/jail/roles.h"

enum delegation {
    CGROUPS_IN_USE,
    CGROUPS_NOT_DELEGATED,
    CGROUPS_BROKEN
};

/* Takes charge of the caller's cgroup, for it and for its children. `why` explains the last two answers. */
enum delegation cgroups_adopt(struct error *why);

/* Starts zeroed. */
struct cgroup {
    char *path; /* NULL where none is delegated */
    int fd;
};

bool cgroup_make(struct cgroup *cgroup, struct share share, struct error *error);
bool cgroup_ran_out_of_memory(const struct cgroup *cgroup);
/* Its processes must have ended. */
void cgroup_remove(struct cgroup *cgroup);
