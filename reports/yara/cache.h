/* Compiled YARA rules on disk, one file for each list of paths. A file that is stale or damaged is ignored.
 */
#pragma once

#include "reports/yara/compile.h"

#define YARA_CACHE_FORMAT 1

bool cache_load(const char *folder, char *const *paths, struct compiled *compiled);
/* A failure only costs time. */
void cache_save(const char *folder, char *const *paths, const struct compiled *compiled);
