/* Paths and command lines as Windows has them. All are raw bytes. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

/* What a path in the guest is called in Wine, as a new string; NULL if it is not on the drive. */
char *windows_path_of(const char *path);

/* Appends one argument so that windows_split gives it back. */
void windows_quote(struct buffer *line, const char *argument);

/* Splits a command line as Microsoft's C library does. */
void windows_split(struct strings *arguments, const char *line);
