/* What can be told of a file without running it. */
#pragma once

#include "reports/model/model.h"

/* Returns the report's `static`, and puts the parts that a verdict depends on into `kept`. */
json_object *facts_gather(struct arena *arena, struct cursor file, bool is_for_windows,
                          struct static_facts *kept);
