/* A set of YARA rules, and scanning with it. */
#pragma once

#include "common/stored/digest.h"
#include "reports/model/finding.h"

struct yara;

/* Precedes the jail, and interprets no rule. The folder `cache` may be NULL. */
struct yara *yara_read(const GPtrArray *paths, const char *cache);
/* A file that does not compile is skipped, and `problems` gets a sentence with its line. */
bool yara_compile(struct yara *yara, struct strings *problems, struct error *error);
void yara_free(struct yara *yara);
bool yara_has_rules(const struct yara *yara);
/* Of the contents of the files. */
struct digest yara_digest(const struct yara *yara);
/* A finding for each rule, with its `file`. */
GPtrArray *yara_list(struct arena *arena, const struct yara *yara);
/* Calls `check` for each rule that states its level in words. */
void yara_each_level(const struct yara *yara,
                     void (*check)(void *context, const char *rule, const char *level), void *context);

struct scan_target {
    const char *name, *where; /* as the report has them */
    const char *path, *type;  /* for the rules' variables: where it lay in the guest, and libmagic's words */
    const char *owner;
    const char *source; /* its file in the run's folder, or NULL */
};

/* Adds a finding for each match. On a failure, those so far are there. */
bool yara_scan(const struct yara *yara, struct cursor bytes, const struct scan_target *target,
               struct arena *arena, GPtrArray **findings, struct error *error);
