/*
 * What checkpoints are changes to: a snapshot's memory, and an image's root, kernel and initramfs. They are
 * kept by hard links in HOME/guests/.bases, so a checkpoint outlasts an upgrade that replaces either.
 */
#pragma once

#include "common/stored/store.h"

#define BASE_FILES "memory", "root", "kernel", "initramfs"

/* A new string. `checkpoint` is its document, with `snapshot` and `image`. */
char *base_path(const char *home, json_object *checkpoint);
bool base_keep(const char *home, json_object *checkpoint, int memory, const struct stored *image,
               struct error *error);
/* Gives the snapshot its memory, and the image its manifest and files. Call stored_close on both in any case.
 */
bool base_open(const char *home, json_object *checkpoint, struct stored *snapshot, struct stored *image,
               struct error *error);
/* Removes each that no checkpoint needs, and that only this folder still has. */
void base_remove_unused(const char *home);
