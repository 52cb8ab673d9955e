/* The text of YARA files and of all that they may include, read before the jail closes. */
#pragma once

#include "reports/support/arena.h"

struct yara_file {
    const char *text, *problem; /* the first is "" if there is a second */
    const char *real;           /* its path with no link in it */
    GHashTable *includes;       /* files, by the name that it gives them */
};

/* Starts zeroed but for the arena. */
struct yara_sources {
    struct arena *arena;
    GPtrArray *paths;          /* as the plan has them */
    GHashTable *given, *files; /* by those paths; and all, by their real folder and their name */
    struct buffer digests;     /* of the texts */
    bool may_use_magic;
};

void yara_sources_add(struct yara_sources *sources, const char *path);
