/* Lines for a terminal. Whatever they hold stays text, and URLs are defanged. */
#pragma once

#include "common/stored/json.h"

typedef void describer(struct buffer *line, json_object *row);

/* Moves the line's contents to the text. A long one is cut between characters. */
void lines_end(struct buffer *text, struct buffer *line);
/* The title and the first rows, or nothing if there are none. A row that is given no words is left out. */
void lines_add_section(struct buffer *text, const char *title, json_object *rows, describer *describe);
/* Quotes a word that is empty or has a space. */
void lines_add_words(struct buffer *line, json_object *words, const char *separator);
