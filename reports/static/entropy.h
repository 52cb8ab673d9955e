/* Shannon's entropy, in bits for each byte. Above 7.2 or so, a file is mostly packed or encrypted. */
#pragma once

#include "common/stored/json.h"

double entropy_of(struct cursor file);
json_object *entropy_as_json(struct cursor file);
