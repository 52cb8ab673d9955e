/* Pictures from a guest, each made anew so that no browser decodes the guest's own bytes. */
#pragma once

#include "reports/support/arena.h"

/* Both return a PNG file in Base64, or NULL unless the picture is whole. The first takes the agent's pixels.
 */
const char *screenshot_encode(struct arena *arena, struct cursor packed, int64_t width, int64_t height);
const char *screenshot_recode(struct arena *arena, struct cursor png);
