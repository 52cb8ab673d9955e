/* Whether the sample ran to its natural end, and if not, why, and what would tell more. */
#pragma once

#include "reports/model/model.h"

/* Sets the model's `outcome`, `reason` and `cut_short`. */
void ending_explain(struct model *model);
