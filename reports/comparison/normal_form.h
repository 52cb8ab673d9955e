/* A run's behaviour with all that varies between equal runs taken out. diff, batch and the digest rest on it.
 */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"
#include "reports/evidence.h"

/* The report's `behaviour`: {kind, what, outcome}, one for each kind and what, with the weightiest kinds
 * first. */
json_object *normal_form_make(json_object *report, const struct evidence *evidence);
struct digest normal_form_digest(json_object *items);

/* A kind's place in that order. */
size_t normal_form_rank(const char *kind);
