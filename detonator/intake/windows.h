/* The part of a launch's plan that is about files for Windows. */
#pragma once

#include "detonator/intake/launch.h"

/* Returns false, and leaves the launch alone, if the file is not for Windows. */
bool windows_plan(const struct candidate *candidate, struct launch *launch);
