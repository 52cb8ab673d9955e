/* The jail's seccomp filters. Each holds for the calling process, and for all that it starts. */
#pragma once

#include "common/error.h"
#include "common/jail/roles.h"

/* Allows only the role's system calls. Once it has loaded the filter, it makes none itself. */
bool filter_apply(const struct role_description *role, struct error *error);
/* For a role that has started its tool, and for the tool: no further process, and no further filter. */
bool filter_forbid_processes(struct error *error);
