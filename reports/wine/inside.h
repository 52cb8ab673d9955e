/* What the files of this folder share. */
#pragma once

#include "reports/wine/wine.h"

#define OLD_WINE "8.0" /* a run has no event that tells this version */

/* Whether Wine does this for any program. Paths are as Windows has them already. */
bool wine_is_noise(const struct event *event);
/* Whether Wine starts this by itself, and it is still the image's own file. */
bool wine_is_helper(const struct wine *wine, const struct event *launch);
/* Give it each event, with its paths as Linux has them. */
void wine_note_change(struct wine *wine, const struct event *event);

/* The key of its row in the model's `registry`. */
const char *registry_identify(const struct act *act);
/* The key, and then the value's name if there is one. */
const char *registry_place(struct arena *arena, const char *key, const char *name);

/* Lists services and tasks, and adds them and the registry's starting values to `persistence`. */
void autostart_find(struct model *model);
void obstacles_take(const struct act *act);
void obstacles_find(struct model *model);

/* API calls, and what processes do to each other. The third is the key of a call's row. */
void api_calls_take(const struct act *act);
void injections_take(const struct act *act);
const char *api_calls_identify(const struct act *act);
/* The listed process that an act is aimed at, or no_process. */
const struct process *injections_find_target(const struct act *act);

void commands_observe(struct observer *observer);
