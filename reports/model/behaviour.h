/* What the sample did, as read from the evidence. */
#pragma once

#include "common/stored/json.h"

/* The files of a run's folder. */
struct evidence {
    json_object *record;   /* run.json */
    json_object *siblings; /* by folder: the verdicts of an archive's other members; may be NULL */
    struct cursor sample, events, capture;
    struct cursor entry; /* the file that ran: a member, or the sample itself */

    /* Gets a file of one of the folders for contents. Leaves `bytes` alone if it fails. */
    bool (*fetch)(const char *folder, const char *name, struct cursor *bytes);
    void (*release)(struct cursor bytes);
};

struct behaviour {
    json_object *processes, *actions, *files, *missing_programs, *dropped, *memory,
        *network;            /* as in report.json */
    json_object *originals;  /* as in struct contents */
    json_object *truncated;  /* a sentence for each thing that was left out */
    struct buffer output[2]; /* standard output and error, as bytes */
    size_t events_damaged;
    int64_t last_time; /* the guest time of the last event */
};

struct behaviour behaviour_read(const struct evidence *evidence);
void behaviour_free(struct behaviour *behaviour);
