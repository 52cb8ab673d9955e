/* A role's own side: closing the jail that role_spawn started it in, and talking to the supervisor. */
#pragma once

#include "common/jail/message.h"
#include "common/jail/root.h"

/*
 * Call this once libraries, files and devices are open, and before the first hostile byte is interpreted.
 * It leaves an empty root, no capabilities, no root identity on the host, and the role's system calls.
 */
bool jail_close(enum role_id id, struct error *error);
/* All of that but filter_apply, with these files in the root. */
bool jail_enter(enum role_id id, const struct root_file *files, struct error *error);
/* The same for a role whose tool is found only as it starts. */
bool jail_enter_as(const struct role_description *role, const struct root_file *files, struct error *error);

/* These send as message.h does. If that fails they end the role, so that no part passes for the whole. */
void jail_tell(uint32_t type, const void *data, size_t length);
void jail_tell_stream(uint32_t type, const void *data, size_t length);
/* A whole file, as MESSAGE_CONTENT and MESSAGE_KEEP. */
void jail_tell_content(const char *folder, const void *data, size_t length);

/* Tells the supervisor why the role is ending. Returns the status for main to return. */
int jail_fail(const struct error *error);
