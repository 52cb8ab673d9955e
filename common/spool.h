/*
 * Files that are too large to hold in memory, kept end to end in one file that has no name. Pages of zeros
 * become holes, so padding takes no room.
 */
#pragma once

#include "common/buffer.h"

/* A stretch of a file. A zeroed one is empty. */
struct extent {
    int fd;
    size_t offset, length;
};

/* Starts zeroed but for the descriptor, of an empty file. */
struct spool {
    int fd;
    size_t start, length; /* of the extent that is being added to */
    int failure;          /* the errno of the first write that failed; later extents are empty */
};

void spool_add(struct spool *spool, const void *bytes, size_t length);
/* Adds everything up to the end of the file. Fails, with errno, if it cannot read, or past `limit` bytes. */
bool spool_add_all(struct spool *spool, int fd, size_t limit);
/* Ends the extent that was being added to. */
struct extent spool_take(struct spool *spool);
/* The same, but maps it, for unmap_file. */
struct cursor spool_map(struct spool *spool);
/* Gives up all that was added since `start` had this value. Nothing of that may be mapped. */
void spool_rewind(struct spool *spool, size_t start);
/* Whether everything could be written. */
bool spool_check(const struct spool *spool, struct error *error);

/* Reads as much as fits, from `at` on. Returns the count, which is 0 at the end, or -1 with errno. */
ptrdiff_t extent_read(struct extent extent, size_t at, void *bytes, size_t size);
/* Makes an empty file a copy of it. Fails with errno. */
bool extent_copy(struct extent extent, int to);
bool extent_store(struct extent extent, int folder, const char *name, struct error *error);

bool is_all_zeros(const void *bytes, size_t length);
/* Skips pages of zeros, and takes the other pages up to the next of those. Empty only at the end. */
struct cursor take_filled_pages(struct cursor *rest);
