/* What the files of this folder share. */
#pragma once

#include "reports/model/model.h"

#define CANNOT_RUN_STATUS 127

/* Only the first few of a cause are kept. */
void ending_add(struct model *model, const char *cause, const struct process *process, const char *advice,
                const char *format, ...) PRINTF_LIKE(5);
/* "It" for the sample's first process, and otherwise the program's name. */
const char *ending_subject(const struct model *model, const struct process *process);

/* Why a sample that the recording counts as started, or gives no reason for, did not run; or NULL. */
const char *outcome_explain(const struct model *model);
void ending_find_errors(struct model *model);
void ending_find_survivors(struct model *model);
void ending_find_want(struct model *model);
