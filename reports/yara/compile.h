/* Compiles YARA files into one set, as users keep them. It opens no file, so it works in the jail. */
#pragma once

#include <yara.h>

#include "reports/yara/sources.h"

#define YARA_VARIABLES "filename", "filepath", "extension", "filetype", "owner"

struct compiled {
    YR_RULES *rules;
    json_object *notes; /* problems: a sentence for each file that was skipped */
};

bool compile_yara(const struct yara_sources *sources, struct compiled *compiled, struct error *error);
