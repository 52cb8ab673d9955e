/* One line of a selection, "Field|modifier: values", compiled. */
#pragma once

#include "reports/sigma/fact.h"

struct criterion;

/* An empty field searches every field, as keywords do. Returns NULL with the reason. */
struct criterion *criterion_compile(enum source source, const char *key, json_object *values,
                                    struct error *error);
void criterion_free(struct criterion *criterion);
/* Sets `undecided` if a regular expression gives up. */
bool criterion_holds(const struct criterion *criterion, const struct fact *fact, bool *undecided);
/* Why it can never hold on what is recorded, or NULL. */
const char *criterion_blindness(const struct criterion *criterion);
/* Appends guards as index.h describes them. Returns how telling the weakest is, or 0 if it can have none. */
size_t criterion_add_guards(const struct criterion *criterion, struct buffer *guards);
/* Appends a line with what the fact has in its field. */
void criterion_explain(const struct criterion *criterion, const struct fact *fact, struct strings *lines);
