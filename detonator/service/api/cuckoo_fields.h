/* The fields of a submission to Cuckoo or CAPE, as our own. */
#pragma once

#include "common/stored/json.h"

/* Both are as in fields.h. What has no meaning here is left out. */
bool cuckoo_translate(json_object *given, json_object *fields, struct error *error);
