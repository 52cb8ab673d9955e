/*
 * What an archive's own headers say of its bounds. libarchive reads the first archive that it finds, and is
 * silent about the bytes around it, and often about encryption and missing parts.
 */
#pragma once

#include "detonator/intake/archives/container.h"

/* Each returns the bytes that are the archive, and gives the container the others as leftovers. */
struct cursor layout_of_zip(struct container *container, struct cursor file);
struct cursor layout_of_rar4(struct container *container, struct cursor file);
struct cursor layout_of_rar5(struct container *container, struct cursor file);
struct cursor layout_of_7z(struct container *container, struct cursor file);
struct cursor layout_of_cab(struct container *container, struct cursor file);
struct cursor layout_of_iso(struct container *container, struct cursor file);
