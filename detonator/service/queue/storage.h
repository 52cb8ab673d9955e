/* The queue's files in the state folder: samples by their hash, a folder for each reported task, and scratch.
 */
#pragma once

#include "common/stored/json.h"

#define STORAGE_FAILURES "failures"

bool storage_prepare(const char *home, struct error *error);

/* These return new paths. The service empties the scratch folder when it starts. */
char *storage_sample(const char *home, const char *sha256);
char *storage_task(const char *home, int64_t id);
char *storage_failures(const char *home, int64_t id); /* has a folder for each attempt that left evidence */
char *storage_scratch(const char *home);
/* Where one attempt at a task collects its evidence. */
char *storage_attempt(const char *home, json_object *task);

/* The highest number that a task's folder has, or 0. */
int64_t storage_last_task(const char *home);

/* A file on its way into the store. Starts zeroed. */
struct staging {
    char *path;
    int fd;
    int64_t size;
};

bool staging_begin(struct staging *staging, const char *home, struct error *error);
bool staging_add(struct staging *staging, const void *bytes, size_t length, struct error *error);
/* Puts it on disk, and describes it as {staged, sha256, size}. The caller must then see that it is removed.
 */
json_object *staging_finish(struct staging *staging, struct error *error);
/* Removes a file that was not finished. */
void staging_abandon(struct staging *staging);

/* Moves a staged file into the store, unless that has it. `staged` is empty for one that must be there. */
bool storage_keep(const char *home, const char *sha256, const char *staged, struct error *error);
void storage_remove_sample(const char *home, const char *sha256);

void storage_remove_failures(const char *home, int64_t id);
bool storage_remove_task(const char *home, int64_t id, struct error *error);
