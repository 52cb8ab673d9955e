/* Finds the rule files, and writes the plan that tells the analysis what to load. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"
#include "reports/analysis/role.h"

/* What the user chose, besides the built-in rules. A path is a file or a folder. */
struct rule_choice {
    const char *home;
    const struct strings *yara, *sigma, *silence, *well_known;
};

bool rule_plan_make(const struct rule_choice *choice, struct buffer *plan, struct error *error);
void rule_plan_add(struct buffer *plan, enum plan_entry kind, const char *value);
/* Whether the file's name is that of a YARA file. */
bool rule_plan_is_yara(const char *path);
