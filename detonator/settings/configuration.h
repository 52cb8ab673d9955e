/* Where the state and detonator.conf are, and reading that file. */
#pragma once

#include "detonator/settings/options.h"

#define CONFIGURATION_FORMAT 1

/* The state folder's absolute path as a new string, or NULL. The folder need not exist. */
char *configuration_find_home(struct error *error);
/* The first detonator.conf that exists as a new string, or NULL. */
char *configuration_find_file(const char *home);
/* Sets what is not set yet. A relative path in the file starts from the file's folder. */
bool configuration_read(const char *path, struct options *options, struct error *error);
