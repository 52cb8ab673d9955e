/* Finds the words that differ from one run of a sample to the next: pids, times and random names. */
#pragma once

#include "common/stored/json.h"

struct masks {
    struct cursor entry;
    json_object *random;  /* by word: whether it is masked wherever it stands */
    json_object *spelled; /* by word: whether the sample itself has it */
};

/* `report` has its processes and files. `entry` is the file that ran. */
struct masks masks_make(json_object *report, struct cursor entry);
void masks_free(struct masks *masks);

/* Appends the text with "*" for each such word. With `guess`, and in a URL's query, also for any other that
 * looks generated. */
void masks_apply(struct masks *masks, const char *text, bool guess, struct buffer *masked);
/* The same for a file's text, in which dates and times are masked too. */
void masks_apply_to_content(struct masks *masks, struct cursor text, struct buffer *masked);
