/* What the views share. */
#pragma once

#include "reports/views/views.h"

/* Both keep an object for each program image of their kind, under the image's number. */
struct emulator_view {
    json_object *images;
    json_object *opened; /* the last opening of a file to be run */
};

struct wine_view {
    json_object *images;
    json_object *service_owners; /* by a service's command: the image that installed it */
    json_object *spellings;      /* by a program's path in small letters: the path as the drive has it */
    json_object *changed;        /* a list of the helpers' files and folders that are no longer the image's */
    int64_t first_born;          /* lower images were in the snapshot */
    int64_t last_actor;
    json_object *previous; /* the last opening of a loader, or that made a file */
    bool in_use;
};

/* Returns whether the event is still to be told. */
bool emulator_view_take(struct emulator_view *view, json_object *event);

void wine_view_take(struct wine_view *view, json_object *event, struct audience audience);

/* Whether Wine does this for any program. Paths are as Windows has them already. */
bool wine_is_noise(json_object *event);

/* Whether Wine starts this by itself, and it is still the image's own file. */
bool wine_is_helper(const struct wine_view *view, const char *program, const char *command);
/* Give it each event that may change a file, with its paths as Linux has them. */
void wine_note_change(struct wine_view *view, json_object *event);

static inline const char *view_key(json_object *event, const char *member)
{
    return json_compact(json_member(event, member));
}
