/* Every sample under every network mode, in one folder that a later call completes. */
#pragma once

#include "common/stored/json.h"
#include "detonator/run/request.h"

#define BATCH_MOST_REPEATS 100
#define BATCH_RECORD "batch.json"
#define BATCH_PAGE "index.html"

struct batch_mode {
    struct run_request request; /* with no `sample` and no `out` */
    struct error refusal;       /* if its message is not empty, why the mode cannot be used */
};

struct batch {
    const char *folder;
    const struct strings *paths; /* files and folders */
    struct batch_mode modes[NET_MODES];
    size_t mode_count;
    unsigned repeat, workers;
    json_object *settings; /* those that a resumed batch must share */
    const struct buffer *rule_plan;
    const struct progress *progress;
    /* `what` names the run that has just ended, and is NULL at the start. */
    void (*advance)(size_t done, size_t total, const char *what);
};

/* Fails only if the batch as a whole cannot be made. */
bool batch_run(const struct batch *batch, struct buffer *summary, struct error *error);
