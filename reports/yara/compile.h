/* Compiles YARA files into one set, as users keep them. It opens no file, so it works in the jail. */
#pragma once

#include <yara.h>

#include "reports/yara/sources.h"

#define YARA_VARIABLES "filename", "filepath", "extension", "filetype", "owner"

/* Adds a sentence to `problems` for each file that it skips. */
bool compile_yara(const struct yara_sources *sources, YR_RULES **rules, struct strings *problems,
                  struct error *error);
