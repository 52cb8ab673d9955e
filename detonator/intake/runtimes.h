/* Packages, and the files that need a runtime which only the image for developers has. */
#pragma once

#include "common/binary/elf.h"
#include "detonator/intake/launch.h"

/* Returns whether the file is one of those. */
bool runtimes_plan(const struct candidate *candidate, struct launch *launch);
/* For a program or a shared object that the guest can run: returns whether the package driver is to start it.
 */
bool runtimes_plan_elf(const struct candidate *candidate, const struct elf_facts *elf, struct launch *launch);
/* Chooses the image for a script by its #! line. */
void runtimes_choose_image(const struct candidate *candidate, struct launch *launch);
