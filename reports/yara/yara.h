/* A set of YARA rules, and scanning with it. */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"

struct yara;

/* Precedes the jail, and interprets no rule. `paths` ends with NULL, or is NULL; so may the folder `cache`
 * be. */
struct yara *yara_read(char *const *paths, const char *cache);
/* A file that does not compile is skipped. */
bool yara_compile(struct yara *yara, struct error *error);
void yara_free(struct yara *yara);

/* A sentence for each file that was skipped, with its line. */
json_object *yara_problems(const struct yara *yara);
/* Of the contents of the files. */
struct digest yara_digest(const struct yara *yara);
/* A new list of {rule, level, description, author, file}. */
json_object *yara_list(const struct yara *yara);
/* {rule, level} for each whose level is none that we know. */
json_object *yara_list_odd_levels(const struct yara *yara);

struct scan_target {
    const char *name, *where; /* as the report has them */
    const char *path, *type;  /* for the rules' variables: where it lay in the guest, and libmagic's words */
    const char *owner;
};

/* Appends {rule, target, where, level, description, author} for each match. On a failure, those so far are
 * there. */
bool yara_scan(const struct yara *yara, struct cursor bytes, const struct scan_target *target,
               json_object *matches, struct error *error);
