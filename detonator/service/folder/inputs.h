/*
 * A file of the watched folder, from when it is taken until its result is out.
 *
 * It is first renamed, with its options, into PLACE/.taken/RANDOM, and stays there until its task has ended.
 * So at each moment it is in exactly one known place, and "PLACE/RANDOM" is the key by which the queue knows
 * it. A place is "." or a subfolder named for a network mode. Whoever submits can write in all of these, so
 * they are reached only through descriptors, and no link is followed.
 */
#pragma once

#include "detonator/service/service.h"

#define INPUT_OPTIONS ".detonate.json"
#define FOLDER_TAKEN ".taken"
#define FOLDER_REFUSED "refused"
#define FOLDER_OUTBOX "outbox"

struct inbox {
    const struct service *service;
    struct queue *queue;
    int fd; /* the watched folder */
};

/* With a mode that is not 0, makes the folder if it is absent. Returns -1 with errno. */
int folder_open(int parent, const char *name, mode_t mode);
void folder_list(int folder, struct strings *names);
/* Fails if the new name is taken. */
bool folder_move(int from, const char *name, int to, const char *new_name);

/* `options` is the name of its options, in whatever case, if they have been seen; or NULL. */
bool inputs_take(const struct inbox *inbox, const char *place, const char *name, const char *options,
                 struct error *error);
/* Submits what was taken from the place but never reached the queue. */
bool inputs_recover(const struct inbox *inbox, const char *place, struct error *error);
/* Removes the original of a reported task, and moves any other aside, under the name `title`. */
bool inputs_release(const struct inbox *inbox, const char *key, json_object *result, const char *title,
                    struct error *error);

/* Gives each input whose task has ended its folder in the outbox. */
bool outbox_publish(const struct inbox *inbox, struct error *error);
