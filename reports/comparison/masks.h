/* Finds the words that differ from one run of a sample to the next: pids, times and random names. */
#pragma once

#include "reports/model/model.h"

struct masks {
    struct arena *arena;
    struct cursor entry;
    GHashTable *random;      /* the words that are masked wherever they stand */
    GHashTable *spelled;     /* by word: whether the sample itself has it */
    struct pattern *release; /* what differs between two versions of a package, or NULL */
};

struct masks masks_make(const struct model *model);
void masks_free(struct masks *masks);

/* Appends the text with "*" for each such word. With `guess`, and in a URL's query, also for any other that
 * looks generated. */
void masks_apply(struct masks *masks, const char *text, bool guess, struct buffer *masked);
/* The same for a file's text, in which dates and times are masked too. */
void masks_apply_to_content(struct masks *masks, struct cursor text, struct buffer *masked);
