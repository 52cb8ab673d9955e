/* Runs one configuration extractor for the analysis, in a jail of its own. */
#pragma once

#include "common/buffer.h"

/* `extractor` is the value of a PLAN_EXTRACTOR. Adds a JSON object to `answer`, which has an `error` if it
 * failed. */
void extraction_run(const char *extractor, int file, struct buffer *answer);
