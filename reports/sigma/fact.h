/* A fact is one event as Sigma rules see it: a list of fields, each with one or more texts. */
#pragma once

#include "reports/model/finding.h"
#include "reports/sigma/sources.h"

#define FACT_TEXTS 256

struct field_text {
    enum field field;
    const char *text; /* raw bytes, which last as long as the arena */
};

/* What a citation of the fact will say. Few facts are ever cited, so the words are joined only then. */
struct subject {
    const char *list; /* a JSON pointer to one of the report's lists */
    int64_t index;    /* of the row there, or -1 */
    const char *words[5];
};

struct fact {
    struct arena *arena;
    enum source source;
    struct field_text *texts; /* has room for FACT_TEXTS, unless the fact `is_kept` */
    size_t count;
    const struct fact *actor; /* the fields of the process, which all its facts share; may be NULL */
    const struct process *process;
    int64_t time;
    struct subject subject;
    bool is_routine; /* a tool did it by itself, so no match counts */
    bool is_kept;
};

/* These add a text to a field, unless it is NULL, empty or there already. The first takes an escaped one. */
void fact_add(struct fact *fact, enum field field, const char *text);
void fact_add_bytes(struct fact *fact, enum field field, const char *bytes);
void fact_add_number(struct fact *fact, enum field field, int64_t number);
void fact_add_flag(struct fact *fact, enum field field, bool flag);

/* The field's next text, or NULL. `at` starts as 0. */
const char *fact_next(const struct fact *fact, enum field field, size_t *at);
/* Its first text, or "". */
const char *fact_text(const struct fact *fact, enum field field);
/* A copy that lasts as long as the arena. */
const struct fact *fact_keep(const struct fact *fact);
/* A copy in another arena, with `other` wherever a field has `text`. */
const struct fact *fact_replace(struct arena *arena, const struct fact *fact, const char *text,
                                const char *other);
/* Adds a citation of it, unless the list is full or has one with the same words. */
void fact_cite(const struct fact *fact, GPtrArray **citations);
