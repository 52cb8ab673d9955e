/*
 * The agent records what Linux does. Under Wine or qemu-user, that is the doing of a program that plays a
 * part. A view retells those events as the part would have them. All other events pass unchanged.
 */
#pragma once

#include "reports/evidence.h"

struct audience {
    void (*visit)(void *context, json_object *event);
    void *context;
};

struct views;

struct views *views_make(struct audience audience);
void views_free(struct views *views);

/* Takes the events in order, and may change them. */
void views_take(struct views *views, json_object *event);

/* Retells all of a run's events. Returns how many lines were not events. */
size_t views_read_events(const struct evidence *evidence, void (*visit)(void *context, json_object *event),
                         void *context);

/* An escaped path of the guest as a Windows program sees it, or else as it is. Returns a new string. */
char *views_name_path(const char *path);
