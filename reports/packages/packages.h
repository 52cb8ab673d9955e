/* Everything that is special about the runs of the package driver, and about the runtimes of its image. */
#pragma once

#include "reports/observation/observer.h"

/* Starts zeroed. */
struct package_translator {
    int64_t launcher;              /* the instance that becomes the job's first program */
    GHashTable *duties, *runtimes; /* by instance */
    const char *phase;             /* these two are of the step that is about to start */
    enum duty duty;
    GPtrArray *folders;
};

/* Sets the event's duty and phase, and says whether it is routine. Returns false for one that is to be
 * dropped. */
bool package_translate(struct package_translator *translator, struct arena *arena, struct event *event);

/* Part of that. Give it every event. */
bool package_is_runtimes_own(struct package_translator *translator, struct arena *arena,
                             const struct event *event);

/* After the scripts are listed: finds which requests reached a shell or an eval. */
void package_finish(struct model *model);
void package_observe(struct observer *observer);
/* Adds the early ends that the driver told of. */
void package_list_early_ends(struct model *model);
/* Adds each reason why a package cannot be called clean. */
void package_list_doubts(struct model *model);
