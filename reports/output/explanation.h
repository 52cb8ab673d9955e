/* `rules test`: why a rule does or does not match a run. */
#pragma once

#include "reports/instruments.h"

/* `lines` are those about Sigma rules. Refuses a word that no rule goes by. */
bool explanation_write(struct buffer *text, const struct instruments *instruments, json_object *report,
                       struct strings *lines, struct error *error);
