/* A URL as the sample. */
#pragma once

#include "common/buffer.h"

#define URL_SCRIPT "fetch-url.py"

/* Whether a word of a command line is one, defanged or not, and not a file's name. */
bool url_is_meant(const char *word);
/* A new string with a scheme and no defanging; or NULL with the reason. */
char *url_tidy(const char *given, struct error *error);
/* Appends the script that fetches it in a guest that has no browser. */
void url_make_script(struct buffer *script, const char *url);
