/* Builds the model of a run from its events and its capture. */
#pragma once

#include "reports/model/model.h"

/* Gives the sink each event as it would be without qemu-user or Wine. Returns the damaged lines' count. */
size_t reading_translate(struct arena *arena, struct cursor lines, bool is_mapped, struct event_sink sink);
/* The arena owns the result. Nothing in it is judged yet. */
struct model *reading_make_model(struct arena *arena, const struct evidence *evidence);
/* Calls `take` for each of the sample's events, in order. */
void reading_replay(struct model *model, void (*take)(void *context, const struct act *act), void *context);
