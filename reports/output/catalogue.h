/* `rules list`: every rule that was given, and what became of it. */
#pragma once

#include "reports/instruments.h"

/* {sigma[], yara[], skipped[]}. A rule's `status` is active, partial, part, silenced, unused or broken. */
json_object *catalogue_make(const struct instruments *instruments);
void catalogue_write(struct buffer *text, json_object *catalogue);
