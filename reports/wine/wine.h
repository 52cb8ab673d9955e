/* All that the analysis does differently for a Windows program, which the guest runs under Wine. */
#pragma once

#include "reports/observation/observer.h"

#define WINE_REMARK "It ran under Wine, which is not Windows. A program can tell, and may behave differently."

/* The state of the translation from Linux's events to Windows's. Starts zeroed but for the first two. */
struct wine {
    struct arena *arena;
    struct event_sink sink;
    GHashTable *instances;
    GHashTable *service_owners; /* by a service's command: the instance that installed it */
    GHashTable *spellings;      /* by a program's path in small letters: the path as the drive has it */
    GHashTable *roots;          /* by the key of a new root certificate: NULL if Wine made it */
    GHashTable *injected;       /* by the pid of one of Wine's processes: the instance whose code it runs */
    GPtrArray *changed;         /* the helpers that are no longer the image's own files */
    int64_t first_born;         /* lower instances were in the snapshot */
    int64_t last_actor;
    struct event previous; /* the last opening of a loader, or that made a file; its kind is 0 if none */
    bool in_use, tells_reaches;
};

/* Takes every event in order, and gives the sink those that Windows would have had. */
void wine_translate(struct wine *wine, struct event *event);
/* What Windows calls a path of the guest. One that is not on the drive is returned as it is. */
const char *wine_path(struct arena *arena, const char *path);

/* Records all that `registry` and `windows` list. It is given every act. */
void wine_take_act(const struct act *act);
/* After the last act: finds services, tasks and obstacles, and takes Wine's messages out of stderr. */
void wine_finish(struct model *model);
/* Why Wine could not start the sample, or NULL. */
const char *wine_explain_start(const struct model *model);
/* Wine's server keeps most time-outs of a Windows program, so it cannot be told that a survivor has none. */
bool wine_has_survivor(const struct model *model);

/* These make facts for Sigma rules: the first of each act, and the second afterwards. */
void wine_observe_act(struct observer *observer, const struct act *act);
void wine_observe_rest(struct observer *observer);
