/* Tells a package from an ordinary archive by the names in it. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

/*
 * Returns npm, vsix, wheel, sdist, zipapp, gem or jar; "source" for any other tar or zip that needs no
 * password; or NULL. `needs` gains the names of what it may depend on.
 */
const char *package_examine(struct cursor file, const char *name, struct strings *needs);
