/* The rules and lists of an analysis. They are read before its jail closes, and rules are compiled after. */
#pragma once

#include <magic.h>

#include "reports/sigma/rules.h"
#include "reports/yara/yara.h"

/* Starts zeroed. */
struct rule_set {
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

/* `plan` is as analysis/role.h describes it. Call rule_set_free whether or not it fails. */
bool rule_set_read(struct rule_set *rule_set, struct cursor plan, struct error *error);
bool rule_set_compile(struct rule_set *rule_set, struct error *error);
void rule_set_free(struct rule_set *rule_set);

bool rule_set_silence(const struct rule_set *rule_set, const char *yara_rule);
struct digest rule_set_digest(const struct rule_set *rule_set);
