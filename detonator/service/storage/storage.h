/*
 * The queue's files: samples by their hash, a folder for each reported task, the evidence of failed attempts,
 * and the rules that hunts have applied. They are in the state folder, or in a bucket with passing copies
 * here.
 *
 * A `refused` error says that a file is absent or damaged. After any other, the same call may work later.
 */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"
#include "detonator/service/storage/site.h"

#define STORAGE_FAILURES "failures"
#define STORAGE_COPIES "fetched"

/* Paths are new strings, or NULL with the reason. What they lead to is only to be read. */
struct storage {
    const char *home;
    char *name;  /* as the queue records it */
    char *rules; /* the folder that fetch_rules fills */
    struct bucket *bucket;
    void (*close_bucket)(struct bucket *bucket); /* so that local storage needs no libcurl */

    /* May move the staged file. `staged` is empty for one that must be there already. */
    bool (*keep_sample)(struct storage *storage, const char *sha256, const char *staged, struct error *error);
    char *(*fetch_sample)(struct storage *storage, const char *sha256, struct error *error);
    bool (*remove_sample)(struct storage *storage, const char *sha256, struct error *error);

    /* May move the folder. Puts in `index` the `edition` by which the next two find these files, if they need
     * one. */
    bool (*keep_run)(struct storage *storage, int64_t id, const char *folder, bool replace,
                     json_object *index, struct error *error);
    /* A folder that has the file `name` if the run has it, or with NULL, every file. */
    char *(*fetch_run)(struct storage *storage, int64_t id, const char *edition, const char *name,
                       struct error *error);
    /* {path, size} for each file. */
    json_object *(*list_run)(struct storage *storage, int64_t id, const char *edition, struct error *error);
    bool (*remove_run)(struct storage *storage, int64_t id, struct error *error);
    /* The highest number that a run has, 0 if there is none, or -1 with the reason. */
    int64_t (*last_run)(struct storage *storage, struct error *error);

    /* May move the folder. */
    bool (*keep_failure)(struct storage *storage, int64_t id, const char *attempt, const char *folder,
                         struct error *error);
    /* A folder, which may be absent, with one for each attempt. */
    char *(*fetch_failures)(struct storage *storage, int64_t id, struct error *error);
    bool (*remove_failures)(struct storage *storage, int64_t id, struct error *error);

    bool (*keep_rule)(struct storage *storage, const char *name, const char *path, struct error *error);
    bool (*remove_rule)(struct storage *storage, const char *name, struct error *error);
    bool (*fetch_rules)(struct storage *storage, struct error *error);
};

/* For each kind's opener, which gives the rest. `rules` is a name in the state folder. */
struct storage *storage_make(const char *home, const char *name, const char *rules, struct storage kind);
/* Accepts NULL. */
void storage_close(struct storage *storage);

/* Also makes its folders. */
struct storage *storage_open_local(const struct site *site, struct error *error);

/* These return new paths in the state folder. The service empties the scratch folder when it starts. */
char *storage_task(const char *home, int64_t id);
char *storage_scratch(const char *home);
/* A name in the scratch folder that nothing has. */
char *storage_scratch_name(const char *home, const char *purpose);
/* Where one attempt at a task collects its evidence. */
char *storage_attempt(const char *home, json_object *task);

/* Removes the copies from a bucket that have not been asked for since this date. */
void storage_drop_copies(const char *home, int64_t date);
