/* The read side of events.jsonl, whose lines are described in docs/formats.md. */
#pragma once

#include "common/stored/json.h"

/*
 * Calls `visit` with each event in order; the object lasts only for that call. Returns how many lines were
 * not events.
 */
size_t events_read(struct cursor text, void (*visit)(void *context, json_object *event), void *context);
