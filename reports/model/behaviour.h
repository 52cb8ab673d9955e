/* What the sample did, as read from the evidence. */
#pragma once

#include "reports/evidence.h"
#include "reports/model/hindrances.h"
#include "reports/model/processes.h"

struct behaviour {
    json_object *processes, *actions, *files, *missing_programs, *dropped, *memory,
        *network; /* as in report.json */
    json_object *registry,
        *windows;        /* likewise; the second is NULL unless the sample or the image is for Windows */
    json_object *decoys; /* a set of paths */
    json_object *originals, *bodies; /* as in struct contents */
    struct processes *tree;          /* for asking whose an event is */
    json_object *truncated;          /* a sentence for each thing that was left out */
    struct buffer output[2];         /* standard output and error, as bytes */
    struct hindrances hindrances;
    size_t events_damaged;
    int64_t last_time; /* the guest time of the last event */
};

struct behaviour behaviour_read(const struct evidence *evidence);
void behaviour_free(struct behaviour *behaviour);
