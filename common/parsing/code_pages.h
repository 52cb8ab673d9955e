/* Windows gives names in the code page of whoever made the file, and does not say which. */
#pragma once

#include <stdbool.h>

/*
 * The name in UTF-8 if it reads as Shift-JIS or GBK, and otherwise as it is; a new string. Any bytes at all
 * read as CP437, so that is tried only for a name that `is_archived`, where it is the standard.
 */
char *code_pages_convert(const char *name, bool is_archived);
