/* A run's behaviour without what varies between equal runs. diff, batch and the digest use it. */
#pragma once

#include "reports/model/model.h"

/* Lists the model's `behaviour`: one item for each kind and what, with the weightiest kinds first. */
void normal_form_make(struct model *model);
/* A kind's place in that order. */
size_t normal_form_rank(const char *kind);
