/* The rules and lists of an analysis. They are read before its jail closes, and rules are compiled after. */
#pragma once

#include <magic.h>

#include "reports/sigma/rules.h"
#include "reports/yara/yara.h"

/* Starts zeroed. */
struct instruments {
    struct yara *yara;
    struct sigma sigma;
    json_object *sigma_files; /* until they are compiled: [{path, text or problem}] */
    magic_t magic;
    json_object *well_known;
    struct strings silenced; /* words for ids, names and titles */
    struct strings skipped;  /* a sentence for each rule or file with a mistake in it */
    struct strings mistakes; /* and for each that could be worked around */
    char *explained;         /* the rule that `rules test` asks about, or NULL */
    bool listing;            /* for `rules list` */
};

/* `plan` is as analysis/role.h describes it. Call instruments_free whether or not it fails. */
bool instruments_read(struct instruments *instruments, struct cursor plan, struct error *error);
bool instruments_compile(struct instruments *instruments, struct error *error);
void instruments_free(struct instruments *instruments);

bool instruments_silence(const struct instruments *instruments, const char *yara_rule);
struct digest instruments_digest(const struct instruments *instruments);
