/*
 * A checkpoint and its base in one file, for another computer. After a signature come its files. Each is a
 * struct bundle_entry and its packed pages, and an entry with no name ends them.
 */
#pragma once

#include "common/stored/pages.h"
#include "detonator/live/place.h"

#define BUNDLE_SIGNATURE "Detonator checkpoint, format 1\n"

struct bundle_entry {
    char name[120];
    uint64_t size;
    char digest[64]; /* by digest_of_pages */
};

/* Moves past the next entry, whose name it has checked. */
bool bundle_take_entry(struct cursor *rest, struct bundle_entry *entry, struct error *error);

/* `checkpoint` is its folder. */
bool bundle_write(const char *home, const char *checkpoint, const char *path, struct error *error);
/* Makes that folder, which must be new, and the base. The files may take `room` bytes in all. */
bool bundle_read(const char *home, const char *path, const char *checkpoint, int64_t room,
                 struct error *error);
