/* Tries a set of Sigma rules on the facts of one run. */
#pragma once

#include "reports/model/model.h"
#include "reports/sigma/rules.h"

struct matching;

/* How the sample was started in the guest, which is not its own doing. The texts are bytes. */
struct planting {
    const char *path, *folder;        /* both are "" if it is not in one of the folders for samples */
    bool names_folder, enters_folder; /* by its own text */
};

/* `explained` is a word for sigma_rule_is_called, or NULL; it costs time to watch those rules' misses. */
struct matching *matching_begin(struct arena *arena, const struct sigma *sigma, struct planting planted,
                                const char *explained);
/* Whether any rule reads the source, so that facts which none does need not be made. */
bool matching_wants(const struct matching *matching, enum source source);
void matching_take(struct matching *matching, const struct fact *fact);
/* Lists the model's `signatures`, worst first, and notes what there was no time or room to try. */
void matching_finish(struct matching *matching, struct model *model);
/* After that: why each of the explained rules did or did not match. */
void matching_explain(const struct matching *matching, struct strings *lines);
