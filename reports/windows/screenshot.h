/* Makes a PNG of our own from the guest's pixels, so that no browser is handed a guest's image file. */
#pragma once

#include "common/buffer.h"
#include "common/stored/json.h"

/* Returns {width, height, png}, or NULL unless `packed` is zlib for just that many pixels. */
json_object *screenshot_describe(struct cursor packed, int64_t width, int64_t height);
