/* The difference between two texts. */
#pragma once

#include "common/buffer.h"

/* Appends it in the unified form, with no file header. Equal texts give nothing. */
void diff_write(struct buffer *diff, struct cursor before, struct cursor after);
