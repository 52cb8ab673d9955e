/* Compiled YARA rules on disk, one file for each list of paths. A stale or damaged one is ignored. */
#pragma once

#include "reports/yara/compile.h"

#define YARA_CACHE_FORMAT 2

struct cache {
    struct digest version; /* of the sources and of libyara */
    struct buffer current; /* empty unless the file is sound, and has that version */
    int replacement;       /* otherwise a new file in its place, or -1 */
};

/* Precedes the jail. `folder` may be NULL. */
void cache_open(struct cache *cache, const char *folder, const struct yara_sources *sources);
bool cache_load(const struct cache *cache, struct compiled *compiled);
/* A failure only costs time. */
void cache_save(const struct cache *cache, const struct compiled *compiled);
/* Call it before any evidence is read, since the replacement can be written to. */
void cache_close(struct cache *cache);
