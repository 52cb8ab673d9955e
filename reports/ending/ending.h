/* Whether the sample ran to its natural end, and if not, why, and what would tell more. */
#pragma once

#include "reports/model/behaviour.h"

/* The report's `run.cut_short`. `run` has its outcome. */
json_object *ending_list_causes(const struct evidence *evidence, const struct behaviour *behaviour,
                                json_object *run);
