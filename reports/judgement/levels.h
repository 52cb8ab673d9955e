/* Sigma's levels, which YARA rules have too, and what each is worth. */
#pragma once

#include "common/stored/json.h"

#define LEVEL_SUSPICIOUS_SCORE 4
#define LEVEL_MALICIOUS_SCORE 7

bool level_is_known(const char *text);
/* Both take any text, and read what is no level as "medium". */
const char *level_name(const char *text);
int level_score(const char *text);
/* The level that a match counts as: its own, unless it is incidental. */
const char *level_of_match(json_object *match);

/* Puts the matches with the highest of those first, and otherwise keeps their order. */
void levels_sort(json_object *rows);
