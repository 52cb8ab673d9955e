/* A file of NAME = VALUE lines that a person wrote, with comments after # or ;. */
#pragma once

#include "common/error.h"

/* Returns false with the reason. The value has lost its quotes, and is not empty. */
typedef bool setting_taker(void *context, int line, const char *name, const char *value, struct error *error);

/* Checks a line `format` itself. Any failure is a refusal that names the file and the line. */
bool settings_file_read(const char *path, int format, setting_taker *take, void *context,
                        struct error *error);
