/* Tells the tools that have a run's earlier report that this one replaces it. */
#pragma once

#include "common/stored/json.h"

/* If the findings differ from those of the `earlier` report, sets `run.revised` and `run.first_rules`. If
 * they do not, keeps what that had. `now` is in nanoseconds since 1970. */
void revision_note(json_object *report, struct cursor earlier, int64_t now);
