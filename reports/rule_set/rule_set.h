/* The rules and lists of an analysis. They are read before its jail closes, and rules are compiled after. */
#pragma once

#include <magic.h>

#include "reports/rule_set/plan.h"
#include "reports/sigma/rules.h"
#include "reports/yara/yara.h"

/* Starts zeroed. */
struct rule_set {
    struct arena *arena;
    struct yara *yara;
    struct sigma sigma;
    struct sigma_files *sigma_files;
    magic_t magic;
    json_object *well_known;
    struct strings silenced;            /* words for ids, names and titles */
    struct strings weights, extractors; /* as the plan has them */
    struct strings suricata;            /* the SHA-256 of each file of its rules */
    struct strings errors;              /* where and what, for each rule or file with a mistake in it */
    struct strings skipped;             /* the same as sentences */
    struct strings mistakes;            /* a sentence for each that could be worked around */
    const char *explained;              /* the rule that `rules test` asks about, or NULL */
    bool listing, searching;            /* for `rules list`, and for a hunt */
};

/* Call rule_set_free whether or not it fails. */
bool rule_set_read(struct rule_set *rule_set, struct cursor plan, struct error *error);
bool rule_set_compile(struct rule_set *rule_set, struct error *error);
void rule_set_free(struct rule_set *rule_set);
bool rule_set_silences(const struct rule_set *rule_set, const char *yara_rule);
/* The weight that the user gave to a YARA rule, or the full one. */
int rule_set_weigh(const struct rule_set *rule_set, const struct finding *match);
/* The same for a rule of Suricata's, by any of its names. Returns -1 if it is silenced. */
int rule_set_weigh_alert(const struct rule_set *rule_set, const char *number, const char *message);
struct digest rule_set_digest(const struct rule_set *rule_set);
