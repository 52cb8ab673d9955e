/* The report in a screenful, as lines that are safe on a terminal. */
#pragma once

#include "common/stored/json.h"

void summary_write(struct buffer *text, json_object *report);
