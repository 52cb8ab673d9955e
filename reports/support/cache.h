/* Compiled rules on disk. A stale or damaged file is ignored, and any failure only costs time. */
#pragma once

#include "common/buffer.h"
#include "common/stored/digest.h"

struct cache {
    struct digest version;
    struct cursor contents; /* empty unless the file is sound, and has that version */
    struct cursor file;     /* mapped; a file is replaced, and never rewritten */
    int replacement;        /* otherwise a new file in its place, or -1 */
};

/*
 * Call it before the jail closes. `folder` may be NULL. There is one file for each `kind` and `subject`,
 * and `version` is a text that changes whenever its contents should.
 */
void cache_open(struct cache *cache, const char *folder, const char *kind, const char *subject,
                const char *version);
void cache_save(const struct cache *cache, struct cursor contents);
/* Call either before reading evidence, since the replacement is writable. The first keeps `contents`. */
void cache_stop_writing(struct cache *cache);
void cache_close(struct cache *cache);
