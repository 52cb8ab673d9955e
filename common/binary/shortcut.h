/* A Windows shortcut (LNK), as MS-SHLLINK describes it. */
#pragma once

#include "common/buffer.h"

/* Returns its command line as a new string, which is "" if it names no target; or NULL for any other file. */
char *shortcut_command(struct cursor file);
