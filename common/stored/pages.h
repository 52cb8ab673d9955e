/*
 * Files that are mostly zeros, such as a guest's RAM. Packed, one is a series of runs: each is an offset and
 * a length, as little-endian 64-bit numbers, and then that many bytes. A run with no length ends the series.
 */
#pragma once

#include "common/buffer.h"

#define PAGE_BYTES 4096UL

struct page_sink {
    bool (*take)(void *context, uint64_t offset, struct cursor bytes); /* fails with errno */
    void *context;
};

/* These point to a descriptor. The first writes each run in its place, and the second appends it, packed. */
struct page_sink pages_to_file(int *fd);
struct page_sink pages_to_packed(int *fd);
bool pages_end_packed(int fd);

/* All of these fail with errno. This one gives the pages that are not all zeros, and moves the file's offset.
 */
bool pages_read(int fd, struct page_sink sink);
/* Moves the cursor past the series. Fails with EBADMSG unless every run lies within `size` bytes, in order.
 */
bool pages_unpack(struct cursor *packed, uint64_t size, struct page_sink sink);
/* Makes a new file with the same contents. */
bool pages_copy(int from, int folder, const char *name, struct error *error);
