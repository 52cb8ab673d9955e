/*
 * What /proc and /sys say of the processors and the disk. There is only one processor, since the monitor
 * depends on that, so the files that would tell are covered with ones that list more.
 */
#pragma once

#include "introspection/wire.h"

struct view {
    unsigned cpus;
    int statistics; /* what covers /proc/stat */
    int readers;    /* is readable when that has been opened or read; -1 if nothing is covered */
};

/* Call it before the root is entered. */
struct view view_cover(const struct wire_machine *machine);
/* `real` is the kernel's own /proc/stat. */
void view_refresh(const struct view *view, int real);
