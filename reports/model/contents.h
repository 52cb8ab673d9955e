/* The files and the memory that were kept from the guest, and where each belongs. */
#pragma once

#include "reports/model/processes.h"
#include "reports/model/table.h"

struct contents {
    struct table dropped, memory; /* the report's lists, with no types yet */
    json_object *latest;          /* by path: the SHA-256 of what was last written there */
    json_object *originals;       /* by path: that of the image's file, or null if it is too large */
};

struct contents contents_make(void);
void contents_free(struct contents *contents);
/* Give it every event. */
void contents_take(struct contents *contents, const struct processes *processes, json_object *event);
