/* Has Suricata read a capture, in a jail of its own. */
#pragma once

#include "common/buffer.h"

/* With the plan's rules. Gives its lines of JSON, or else one that has an `error`. */
void detection_run(const struct buffer *plan, const struct buffer *capture, struct buffer *lines);
