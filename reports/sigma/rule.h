/* One Sigma rule. It is parsed and compiled only when it is first needed. */
#pragma once

#include "reports/sigma/detection.h"
#include "reports/sigma/summary.h"

struct sigma_rule {
    const char *place; /* "FILE, line N" */
    const char *id;    /* its id, else its name, else its title */
    const char *own_id, *name, *title, *level;
    const char *product; /* the platform of the processes that it is tried on, or "" for any */
    const char *problem; /* why it is not used, or NULL */
    const char *guards, *json;
    enum rule_kind kind;
    enum source source;
    int weight;    /* that the user gave it, in hundredths; or -1 */
    bool silenced; /* by the user */
    bool hidden;   /* it is only a part of a correlation */
    bool watched;  /* a correlation needs its matches */
    json_object *document;
    struct detection *detection;
    struct correlation *correlation;
};

/* Whether its problem is a mistake in the file. */
bool sigma_rule_is_broken(const struct sigma_rule *rule);
json_object *sigma_rule_document(struct sigma_rule *rule);
/* NULL unless it is of RULE_DETECTION. */
const struct detection *sigma_rule_detection(struct sigma_rule *rule);
/* Whether the word is its id, name, title, former title or file. The word may have "*" in it. */
bool sigma_rule_is_called(const struct sigma_rule *rule, const char *word);
/* A finding with all that the rule says about itself. */
struct finding *sigma_rule_describe(struct arena *arena, struct sigma_rule *rule);
