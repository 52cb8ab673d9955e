/* The verdict, as a function of the matches and of how much of the sample was seen. docs/verdicts.md states
 * it. */
#pragma once

#include "common/stored/json.h"

struct shortfalls {
    struct strings unchecked; /* scans and matching that were cut short; each rules out `clean` */
    struct strings skipped;   /* rule files that could not be used */
    struct strings mistakes;  /* in rules and lists that could */
};

/* `report` is whole but for its verdict. `entry` is the file that ran. */
json_object *verdict_decide(json_object *report, struct cursor entry, const struct shortfalls *shortfalls);
