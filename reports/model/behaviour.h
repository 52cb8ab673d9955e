/* What the sample did, as read from the evidence. */
#pragma once

#include "common/stored/json.h"

/* The files of a run's folder. */
struct evidence {
    json_object *record; /* run.json */
    struct cursor sample, events, capture;
};

struct behaviour {
    json_object *processes, *files, *network; /* as in report.json */
    json_object *truncated;                   /* a sentence for each thing that was left out */
    struct buffer output[2];                  /* standard output and error, as bytes */
    size_t events_damaged;
    int64_t last_time; /* the guest time of the last event */
};

struct behaviour behaviour_read(const struct evidence *evidence);
void behaviour_free(struct behaviour *behaviour);
