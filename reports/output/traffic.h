/* The network's part of the summary. */
#pragma once

#include "common/stored/json.h"

void traffic_write(struct buffer *text, json_object *network);
