/* The jail's file system. */
#pragma once

#include "common/error.h"
#include "common/jail/roles.h"

/* Makes the caller's root a read-only folder in memory that is empty, but for the role's tool. */
bool root_enter(const struct role_description *role, struct error *error);
