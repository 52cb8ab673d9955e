/* The text of YARA files and of all that they may include, read before the jail closes. */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"

/* Starts zeroed. */
struct yara_sources {
    json_object *given; /* by each path as the plan has it: its key */
    /* By key: {text or problem, real, includes{NAME: key}}. `real` is the path with no link in it. */
    json_object *files;
    struct buffer digests; /* of the texts */
    bool may_use_magic;
};

/* `paths` ends with NULL, or is NULL. */
void yara_sources_read(struct yara_sources *sources, char *const *paths);
void yara_sources_free(struct yara_sources *sources);
