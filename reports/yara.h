/* Compiled YARA rules, and scanning with them. */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"

struct yara;

/* `paths` ends with NULL. A file that does not compile is skipped. This reads files, so it precedes the jail.
 */
struct yara *yara_compile(char *const *paths, struct error *error);
void yara_free(struct yara *yara);

/* A sentence for each file that was skipped, with its line. */
const struct strings *yara_problems(const struct yara *yara);
/* Of the contents of the files in use. */
struct digest yara_digest(const struct yara *yara);

/* Appends {rule, target, where, level, description} for each match. On a failure, those so far are there. */
bool yara_scan(const struct yara *yara, struct cursor bytes, const char *target, const char *where,
               json_object *matches, struct error *error);
