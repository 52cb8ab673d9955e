/* Gets the summaries of Sigma files: from the cache if no file has changed, and otherwise by reading them. */
#pragma once

#include "reports/support/arena.h"

struct sigma_files;

/* Precedes the jail, and interprets no rule. The folder `cache` may be NULL. */
struct sigma_files *sigma_files_read(struct arena *arena, const GPtrArray *paths, const char *cache);
/* Call it once. The summaries last until sigma_files_close, which accepts NULL. */
struct cursor sigma_files_summarise(struct sigma_files *files);
void sigma_files_close(struct sigma_files *files);
