/* A rule's match, its level, and what each level is worth. */
#pragma once

#include "common/scores.h"
#include "reports/model/processes.h"

#define FULL_WEIGHT 100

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

/* One match of a rule, as far as it links that to others. */
struct deed {
    const struct process *process;
    const char *path,
        *text; /* the file that it was done to, and what was said or written; either may be "" */
    int64_t time;
};

struct found_string {
    const char *name, *text;
    int64_t offset;
};

struct finding {
    const char *title, *description, *author;
    enum level level;
    int weight; /* of its rule set, in hundredths */

    /* A Sigma rule's. An incidental match is due only to how we ran the sample, and adds no points. */
    const char *id, *name;
    GPtrArray *attack, *tactics, *citations, *deeds;
    int64_t count;
    bool incidental;

    /* A YARA rule's. */
    const char *file, *target, *where, *family;
    const char *source; /* the file in the run's folder that it matched, or NULL */
    GPtrArray *strings, *tags;
    GPtrArray *meta; /* a name, its value, the next name, and so on */
};

/* Reads what is no level as LEVEL_MEDIUM. */
enum level level_read(const char *text);
bool level_is_known(const char *text);
const char *level_name(enum level level);
int level_score(enum level level);
/* What it is worth by itself. */
int finding_points(const struct finding *finding);
/* Puts those of most points first, then the highest levels, and otherwise keeps their order. */
void findings_sort(GPtrArray *findings);
