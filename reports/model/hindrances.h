/* Gathers the signs that something kept a sample from its natural end. */
#pragma once

#include "reports/model/processes.h"

/* Each list is by the id of a process. */
struct hindrances {
    json_object *complaints; /* what an interpreter wrote to its standard error, as escaped pieces */
    json_object *unheard;    /* a set: it wrote more than was taken */
    json_object *questions;  /* a set: it read the standard input, and was given none */
    json_object *cut;        /* a set: its arguments were too long to keep */
    json_object *sleepers;   /* rows of {process, left, length, earlier}, as the watch ended */
    json_object *shortages;  /* "memory", "disk" */
};

struct hindrances hindrances_make(void);
void hindrances_take(struct hindrances *hindrances, const struct processes *processes, json_object *event);
void hindrances_free(struct hindrances *hindrances);
