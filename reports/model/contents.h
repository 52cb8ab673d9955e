/* The files and the memory that were kept from the guest or its network, and where each belongs. */
#pragma once

#include "common/stored/digest.h"
#include "reports/model/processes.h"
#include "reports/model/table.h"

struct contents {
    struct table dropped, memory; /* the report's lists, with no types yet */
    json_object *latest;          /* by path: the SHA-256 of what was last written there */
    json_object
        *saved; /* by a content and the process that wrote it, and by each of those paths: the paths */
    json_object *originals; /* by path: that of the image's file, or null if it is too large */
    json_object *made_up;   /* by SHA-256: whether the simulated internet invented it */
    json_object *bodies;    /* by SHA-256: {name, bytes} of what was sent or received but is no file */
    size_t transfers, transfer_bytes, transfers_omitted, bodies_omitted;
};

struct transfer {
    struct digest digest;
    size_t size;
    bool cut;
    const char *direction, *url;
    int64_t process;
};

struct contents contents_make(void);
void contents_free(struct contents *contents);
/* Give it every event. */
void contents_take(struct contents *contents, const struct processes *processes, json_object *event);
/* These follow the events. The second returns whether the file is new, and must be kept. */
void contents_mark_made_up(struct contents *contents, const char *sha256);
bool contents_take_transfer(struct contents *contents, const struct transfer *transfer);
void contents_take_body(struct contents *contents, const char *name, struct cursor bytes);
/* After the last transfer. A transfer keeps its own paths only where they tell it from another. */
void contents_finish(struct contents *contents);
