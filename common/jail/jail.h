/* A role's own side: closing the jail that role_spawn started it in. */
#pragma once

#include "common/jail/message.h"
#include "common/jail/roles.h"

/*
 * Call this once libraries, rules and devices are loaded, and before the first hostile byte is read.
 * It leaves an empty root, no capabilities, no root identity on the host, resource limits and the
 * role's list of system calls.
 */
bool jail_close(enum role_id id, struct error *error);

/* Tells the supervisor why the role is ending. Returns the status for main to return. */
int jail_fail(const struct error *error);
