/* A rule's match, its level, and what each level is worth. */
#pragma once

#include "reports/model/processes.h"

#define SCORE_SUSPICIOUS 4
#define SCORE_MALICIOUS 7

/* Sigma's levels, which YARA rules have too. */
enum level {
    LEVEL_INFORMATIONAL,
    LEVEL_LOW,
    LEVEL_MEDIUM,
    LEVEL_HIGH,
    LEVEL_CRITICAL
};

/* Points to the part of the report that shows something. */
struct citation {
    const char *text, *ref; /* the second is a JSON pointer, or NULL */
    const struct process *process;
    int64_t time; /* negative if it has none */
};

struct found_string {
    const char *name, *text;
    int64_t offset;
};

struct finding {
    const char *title, *description, *author;
    enum level level;

    /* A Sigma rule's. An incidental match is due only to how we ran the sample, and adds no points. */
    const char *id, *name;
    GPtrArray *attack, *tactics, *citations;
    int64_t count;
    bool incidental;

    /* A YARA rule's. */
    const char *file, *target, *where;
    GPtrArray *strings;
};

/* Reads what is no level as LEVEL_MEDIUM. */
enum level level_read(const char *text);
bool level_is_known(const char *text);
const char *level_name(enum level level);
int level_score(enum level level);
/* The level that it counts as. */
enum level finding_level(const struct finding *finding);
/* Puts the highest of those first, and otherwise keeps their order. */
void findings_sort(GPtrArray *findings);
