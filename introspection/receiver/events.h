/* The read side of events.jsonl, whose lines are described in docs/formats.md. */
#pragma once

#include "common/stored/json.h"

/*
 * Calls `visit` with each event in order; the object lasts only for that call. Returns how many lines were
 * not events.
 */
size_t events_read(struct cursor text, void (*visit)(void *context, json_object *event), void *context);
/* The same for a file that is mapped. Its pages are let go as they are passed, since it may be large. */
size_t events_read_mapped(struct cursor file, void (*visit)(void *context, json_object *event),
                          void *context);
