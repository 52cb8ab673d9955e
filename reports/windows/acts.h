/* The acts that only a Windows program has: on the registry, on mutexes and on the display. */
#pragma once

#include "reports/evidence.h"
#include "reports/model/processes.h"
#include "reports/model/table.h"

struct windows_acts {
    struct table registry, mutexes, windows;
    json_object *screenshots;
};

struct windows_acts windows_acts_make(void);
void windows_acts_free(struct windows_acts *acts);

/* Give it each event that is the sample's. */
void windows_acts_take(struct windows_acts *acts, const struct evidence *evidence,
                       const struct processes *processes, json_object *event);

/* What tells one row of `registry` from another, for the row or for its event, as a new string. */
char *windows_acts_identify(json_object *change);

/* "KEY\NAME", or the key alone, likewise. */
char *windows_acts_place(json_object *change);
