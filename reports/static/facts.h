/* What can be told of a file without running it: the report's `static`. */
#pragma once

#include "common/stored/json.h"

json_object *facts_gather(struct cursor file);
