/* Runs one of the build scripts beside this file. */
#pragma once

#include "common/error.h"

/*
 * `arguments` ends with NULL. Each line that the script writes to descriptor 3 is progress. Its other output
 * is added to the file at `log_path`, whose last line is the reason if it fails. It ends if the caller dies.
 */
bool script_run(const char *name, const char *const *arguments, const char *log_path,
                const struct progress *progress, struct error *error);
