/* The parts of a verdict. */
#pragma once

#include "reports/judgement/judgement.h"

/* Adds a sentence to the verdict's `caveats`. */
#define ADD_CAVEAT(model, ...)                                                                               \
    list_add((model)->arena, &(model)->verdict.caveats, arena_printf((model)->arena, __VA_ARGS__))

/* Adds a caveat for each sign that the sample held back, or has a later stage that was not seen. */
void doubts_list(struct model *model);
/* The URL of the download that ran. If several gave the same bytes, the one whose saved file ran. */
const char *download_that_ran(const struct model *model, const struct content *file);
/* Writes the verdict's `summary`. */
void story_tell(struct model *model);
