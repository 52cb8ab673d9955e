/* A set of Sigma rules, loaded from files. A rule that cannot be used stays in it, with the reason. */
#pragma once

#include "reports/sigma/detection.h"

struct sigma_rule {
    json_object *document;
    char *place;    /* "FILE, line N" */
    const char *id; /* its id, else its name, else its title */
    char *problem;  /* why it is not used, or NULL */
    bool broken;    /* the problem is a mistake in the file */
    bool silenced;  /* by the user */
    bool hidden;    /* it is only a part of a correlation */
    bool watched;   /* a correlation needs its matches */

    enum source source;
    const char *product;         /* the platform of the processes that it is tried on, or "" for any */
    struct detection *detection; /* either this or the next, unless there is a problem */
    struct correlation *correlation;
};

/* Starts zeroed. */
struct sigma {
    struct sigma_rule *rules;
    size_t count;
    struct buffer digests; /* of the texts that it was given */
};

void sigma_add_text(struct sigma *sigma, const char *path, struct buffer *text);
void sigma_add_unreadable(struct sigma *sigma, const char *path, const char *reason);
/* Call it once, after the last file. Of rules with one id, the last stands. */
void sigma_link(struct sigma *sigma);
void sigma_free(struct sigma *sigma);

/* Whether the word is its id, name, title or file. The word may have "*" in it. */
bool sigma_rule_is_called(const struct sigma_rule *rule, const char *word);
/* {id, name, title, description, level, author, attack[], tactics[]} */
json_object *sigma_rule_describe(const struct sigma_rule *rule);
