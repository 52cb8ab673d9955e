/* A rule's `detection`: its selections and its condition, as one tree. */
#pragma once

#include "reports/sigma/criterion.h"

struct detection;

/* Borrows `given`. Returns NULL with the reason, also if it could never hold on what is recorded. */
struct detection *detection_compile(enum source source, json_object *given, struct error *error);
/* Accepts NULL. */
void detection_free(struct detection *detection);

/* Sets `undecided` if a regular expression gives up. */
bool detection_holds(const struct detection *detection, const struct fact *fact, bool *undecided);
/* Fills an empty buffer with its guards, as index.h describes them, if it can have any. */
void detection_add_guards(const struct detection *detection, struct buffer *guards);
/* Why a part of it can never hold, or NULL. */
const char *detection_blindness(const struct detection *detection);

/* How near the fact comes, from 0 to 1. */
double detection_nearness(const struct detection *detection, const struct fact *fact);
/* Appends a line for each selection and each of its criteria, with the fact's values. */
void detection_explain(const struct detection *detection, const struct fact *fact, struct strings *lines);
