/* The jail's file system. */
#pragma once

#include "common/error.h"
#include "common/jail/roles.h"

/* For a tool that wants a path: a descriptor's contents, to be copied into the root. */
struct root_file {
    const char *path; /* NULL ends a list */
    int fd;           /* which is closed; or -1 to show the host's own folder of that path */
};

/* Makes the caller's root a read-only folder in memory that has only the role's tool, and `files` if set. */
bool root_enter(const struct role_description *role, const struct root_file *files, struct error *error);
