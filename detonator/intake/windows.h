/* The part of a launch's plan that is about files for Windows. */
#pragma once

#include "detonator/intake/launch.h"

/* Returns false, and leaves the launch alone, if the file is not for Windows. */
bool windows_plan(const struct candidate *candidate, struct launch *launch);
/* For a text that only reads like a batch file, and has lost any byte order mark. */
void windows_plan_batch(const struct candidate *candidate, struct launch *launch);
