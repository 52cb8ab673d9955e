/* Finds the rule files, and writes the plan that tells the analysis what to load. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"
#include "reports/analysis/role.h"

#define RULES_KEPT "rules"          /* a folder in the state folder, whose rules are always loaded */
#define RULES_SHARED "shared-rules" /* in its place, the copy of those in a bucket */
#define EXTRACTORS "extractors"     /* a folder in the state folder, and a folder of the built-in ones */

/* What the user chose, besides the built-in rules. A path is a file or a folder. */
struct rule_choice {
    const char *home, *kept; /* the second is RULES_KEPT or RULES_SHARED */
    const struct strings *yara, *sigma, *silence, *well_known, *weights, *extractors, *suricata;
    bool may_be_empty; /* a folder with no rule in it yet is no mistake, and a missing list is only warned of
                        */
};

bool rule_plan_make(const struct rule_choice *choice, struct buffer *plan, struct error *error);
void rule_plan_add(struct buffer *plan, enum plan_entry kind, const char *value);
bool rule_plan_has(const struct buffer *plan, enum plan_entry kind, const char *value);
void rule_plan_remove(struct buffer *plan, const char *value);
/* Adds the lists of well-known sites alone. */
void rule_plan_add_well_known(const struct rule_choice *choice, struct buffer *plan);
/* `kind` is PLAN_YARA, PLAN_SIGMA or PLAN_SURICATA. */
bool rule_plan_add_files(struct buffer *plan, enum plan_entry kind, const char *path, bool may_be_empty,
                         struct error *error);
/* The entry after this one, or the first after NULL: its kind's letter, then its value. NULL at the end. */
const char *rule_plan_next(const struct buffer *plan, const char *entry);
/* Whether the file's name is that of a YARA file. */
bool rule_plan_is_yara(const char *path);
/* Returns Suricata's path as a new string, or NULL with the reason. */
char *rule_plan_find_suricata(struct error *error);
