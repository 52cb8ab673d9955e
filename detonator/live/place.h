/* A live guest's folder, HOME/guests/ID. docs/formats.md says what is in it. */
#pragma once

#include "common/stored/json.h"

#define LIVE_FORMAT 1
#define PLACE_FOLDER "guests"
#define PLACE_RECORD "guest.json"
#define PLACE_CONTROL "control" /* a socket; see control.h */
#define PLACE_RUN "run"
#define PLACE_CHECKPOINTS "checkpoints"
#define PLACE_ABANDONED "abandoned" /* the runs that a restore has turned back from */
#define PLACE_ID_LENGTH 8

struct place {
    const char *home;
    char id[PLACE_ID_LENGTH + 1];
    char *path;
    int fd;
};

#define PLACE_CLOSED ((struct place){.fd = -1})

/* `most` is how many may run at once; four times as many may be kept. */
bool place_make(struct place *place, const char *home, unsigned most, struct error *error);
bool place_open(struct place *place, const char *home, const char *id, struct error *error);
void place_close(struct place *place);
bool place_remove(const struct place *place, struct error *error);
/* A new string. */
char *place_path(const struct place *place, const char *name);

/* Its supervisor holds this lock. Returns the descriptor, or -1 if it cannot be had within a few seconds. */
int place_lock(const struct place *place, struct error *error);
bool place_is_running(const struct place *place);
bool place_check_room(const char *home, unsigned most, struct error *error);
/* Its size on the disk. A file with several names counts in part. */
int64_t place_count_bytes(const struct place *place);

/* Oldest first. */
void place_list(const char *home, struct strings *ids);
void place_list_checkpoints(const struct place *place, struct strings *names);
bool place_check_name(const char *name, struct error *error);
/* Also refuses a format that this version does not know. */
json_object *place_read(int folder, const char *name, struct error *error);
