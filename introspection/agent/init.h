/* The guest's first process, once the agent has left it. */
#pragma once

#include <stdbool.h>

/* What an image says of itself, in files of its initramfs. */
struct traits {
    bool has_wine, has_no_init;
    bool has_desktop;
    bool has_wine_10; /* init_furnish finds that out */
};

/* Call it before the root is entered. */
struct traits init_read_traits(void);

/* Gives the root what the traits call for. Call it before the agent serves. */
void init_furnish(struct traits *traits);

/* Becomes the image's init, or stands in for one. Returns only if that fails. */
void init_become(struct traits traits);
