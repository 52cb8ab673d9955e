/* The parts of a verdict. */
#pragma once

#include "reports/judgement/judgement.h"

/* Adds a sentence to the verdict's `caveats`. */
#define ADD_CAVEAT(model, ...)                                                                               \
    list_add((model)->arena, &(model)->verdict.caveats, arena_printf((model)->arena, __VA_ARGS__))

/* Lists the verdict's `chains`. */
void chains_find(struct model *model);
/* Sets its `score` and `contributions`. */
void score_add_up(struct model *model);
/* These add a caveat if the sample has a later stage that was not seen, and if it may have held back. */
void doubts_list(struct model *model);
void doubts_find_holding_back(struct model *model);
/* The URL of the download that ran. If several gave the same bytes, the one whose saved file ran. */
const char *download_that_ran(const struct model *model, const struct content *file);
/* Writes the verdict's `summary`. */
void story_tell(struct model *model);
