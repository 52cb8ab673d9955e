/* A file on its way into the store. */
#pragma once

#include "common/stored/json.h"

/* Starts zeroed. */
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
