/* One line of a selection, "Field|modifier: values", compiled. */
#pragma once

#include "reports/sigma/sources.h"

struct criterion;

/* An empty field searches every field, as keywords do. Returns NULL with the reason. */
struct criterion *criterion_compile(enum source source, const char *key, json_object *values,
                                    struct error *error);
void criterion_free(struct criterion *criterion);

bool criterion_holds(const struct criterion *criterion, const struct fact *fact);
const char *criterion_field(const struct criterion *criterion);
/* Why it can never hold on what is recorded, or NULL. */
const char *criterion_blindness(const struct criterion *criterion);
