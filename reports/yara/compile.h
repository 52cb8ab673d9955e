/* Compiles YARA files into one set, as users keep them. It reads files, so it precedes the jail. */
#pragma once

#include <yara.h>

#include "common/stored/json.h"

#define YARA_VARIABLES "filename", "filepath", "extension", "filetype", "owner"

struct compiled {
    YR_RULES *rules;
    /* files: {PATH: SHA-256} of all that was read, includes too; problems: a sentence for each file skipped;
     * magic: whether one may import that module.
     */
    json_object *notes;
};

/* `paths` ends with NULL. */
bool compile_yara(char *const *paths, struct compiled *compiled, struct error *error);
/* What `files` would have for the path now. */
char *compile_fingerprint(const char *path);
