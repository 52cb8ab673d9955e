/* Works out the rules that a hunt judges by, and puts them in force if it applies them. */
#pragma once

#include "detonator/service/hunt/hunt.h"

/* Starts zeroed. */
struct hunt_plans {
    struct buffer alone, whole; /* the new rules, and all */
    struct buffer search;       /* the new rules, for analyse_may_match */
    char *scratch;
};

/* Notes in the hunt's progress which rules it has `added`, and which it has `removed`. */
bool hunt_plans_make(const struct hunt *hunt, struct hunt_plans *plans, struct error *error);
void hunt_plans_free(struct hunt_plans *plans);

void hunt_warn(const struct hunt *hunt, const char *subject, const char *cause);
