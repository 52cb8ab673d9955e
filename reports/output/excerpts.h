/* Small pieces of a report, for a reader that cannot take it whole. Each function takes a query and a report.
 */
#pragma once

#include "common/stored/json.h"

/* The query has `section`, a JSON pointer, and `offset`. What is too large to show is named by its own
 * pointer. */
json_object *excerpts_page(json_object *documents);
/* The query has `text`. Gives the first places that hold it, whatever their case. */
json_object *excerpts_find(json_object *documents);
