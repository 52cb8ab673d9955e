/*
 * Which programs that the guest's services start are the sample's doing. The image starts nothing of its own
 * accord but cron's stock jobs, so every program is, except for those jobs and the services' own helpers. And
 * even those are if they name a file that the sample changed.
 */
#pragma once

#include "common/stored/json.h"

struct causes {
    json_object *lineage;  /* by image: the service that it descends from, or "" for the guest's own work */
    json_object *writers;  /* by path: the image of the sample's that last changed it */
    json_object *schedule; /* the lines of the image's cron tables */
    int64_t scheduler, asker; /* the images that last changed a table of jobs, and last called on a service */
};

struct cause {
    const char *name; /* NULL if the program is not the sample's doing */
    int64_t image;    /* the sample's that most likely set it off; 0 if there is none */
    bool daemon;      /* it is a stock service started again, so its children are judged one by one */
};

struct causes causes_make(void);
void causes_free(struct causes *causes);

/* Give it each event of the sample's. */
void causes_note_act(struct causes *causes, json_object *event);
/* Give it each other event. It judges an exec, and a change that init makes when it is asked to. */
struct cause causes_judge(struct causes *causes, json_object *event);
/* Returns the image that wrote the trigger's file, or 0. What a service starts next is that one's doing. */
int64_t causes_take_trigger(struct causes *causes, json_object *event);
