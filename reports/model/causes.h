/*
 * Which programs that the guest's services start are the sample's doing. The image starts nothing of its own
 * accord but cron's stock jobs, so every program is, except for those jobs and the services' own helpers. And
 * even those are if they name a file that the sample changed.
 */
#pragma once

#include "reports/evidence/event.h"

struct process;

/* Starts zeroed but for the arena. */
struct causes {
    struct arena *arena;
    GHashTable *lineage; /* by instance: the service that it descends from, or "" for the guest's own work */
    GHashTable *writers; /* by path: the sample's process that last changed it */
    GPtrArray *schedule; /* the lines of the image's cron tables */
    struct process *scheduler, *asker; /* the last to change a table of jobs, and to call on a service */
    bool has_rebooted;                 /* is set from the start if the run has a reboot */
    bool analyst_scheduled, analyst_asked;
    bool has_left_start; /* the sample has changed a place from which something may be started */
};

struct cause {
    const char *name;        /* NULL if the program is not the sample's doing */
    struct process *process; /* the sample's that most likely set it off, or NULL */
    bool daemon;             /* it is a stock service started again, so its children are judged one by one */
};

/* Give it each event of the sample's. */
void causes_note_act(struct causes *causes, const struct event *event, struct process *process);
/* And each of the analyst's. What a service then starts is theirs, unless the sample could have caused it. */
void causes_note_analyst(struct causes *causes, const struct event *event);
/* Give it each other event. It judges an exec, and a change that init makes when it is asked to. */
struct cause causes_judge(struct causes *causes, const struct event *event);
/* Returns the process that wrote the trigger's file, or NULL. A service's next start is its doing. */
struct process *causes_take_trigger(struct causes *causes, const struct event *event);
