/* Printing text that may hold a guest's or a submitter's bytes. */
#pragma once

#include <stdio.h>

#include "common/error.h"

/* Prints exactly one line, with no control characters in it. */
void terminal_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
void terminal_lines(FILE *stream, const char *text);
/* Prints "detonator: " and the sentence on standard error. */
void terminal_say(const char *sentence);
