/* Puts our Windows programs into Wine as the guest boots, so that an upgrade needs no new image. */
#pragma once

#include <stdbool.h>

/* Returns whether the image has Wine 10. One with Wine 8.0 gets only the launcher. */
bool furnish_wine(void);
