/* Sigma's levels, which YARA rules have too, and what each is worth. */
#pragma once

#include "common/stored/json.h"

#define LEVEL_SUSPICIOUS_SCORE 4
#define LEVEL_MALICIOUS_SCORE 7

/* Both take any text, and read what is no level as "medium". */
const char *level_name(const char *text);
int level_score(const char *text);

/* Puts the rows with the highest `level` first, and otherwise keeps their order. */
void levels_sort(json_object *rows);
