/* What can be told of a file without running it: the report's `static`. */
#pragma once

#include "common/stored/json.h"

json_object *facts_gather(struct cursor file, bool is_for_windows);
/* Shannon's, in bits for each byte. Above 7.2 or so, a file is mostly packed or encrypted. */
double facts_entropy(struct cursor file);
json_object *facts_entropy_as_json(struct cursor file);
