/* Whole folders: putting them on disk, measuring them and copying them. None follows a link. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "common/stored/json.h"

bool tree_sync(const char *path, struct error *error);
/* A file, or only the names in a folder. */
bool tree_sync_one(int folder, const char *name, struct error *error);
/* The folder that has this path's name in it. */
bool tree_sync_name(const char *path, struct error *error);
/* The bytes that it takes on the disk. */
int64_t tree_size(const char *path);
/* A new folder whose files are hard links to those of `from`. */
bool tree_link(const char *from, const char *to, struct error *error);
/* Puts the folder on disk, and then in its place in one step. If it is to `replace` one, the two change
 * places. */
bool tree_publish(const char *from, const char *to, bool replace, struct error *error);

/* {path, size} for each file below the folder, in the order of their names. */
json_object *tree_list(const char *folder, struct error *error);

/* Makes the folders above the path. */
bool tree_make_place(const char *path, struct error *error);
