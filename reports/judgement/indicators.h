/* The report's `iocs`: what the sample chose, without the guest's own noise or anything that was made up. */
#pragma once

#include "common/stored/json.h"

/* `report` has its verdict. `well_known` is that of well_known_read. */
json_object *indicators_list(json_object *report, json_object *well_known);
