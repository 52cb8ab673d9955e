/* A few plain sentences on what happened. */
#pragma once

#include "common/stored/json.h"

/* `report` is whole but for its verdict. */
json_object *story_tell(json_object *report);
