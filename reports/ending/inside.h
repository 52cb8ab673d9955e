/* What the parts of ending_list_causes share. */
#pragma once

#include "reports/ending/ending.h"

struct ending {
    const struct evidence *evidence;
    const struct behaviour *behaviour;
    json_object *run, *causes;
};

/* Takes over `text`. `process` may be NULL. Only the first few of a kind are kept. */
void ending_add(const struct ending *ending, const char *cause, json_object *process, char *text,
                const char *advice);
json_object *ending_process(const struct ending *ending, int64_t id);
/* "It" for the sample's first process, and otherwise the program's name, as a new string. */
char *ending_subject(json_object *process);

void ending_find_errors(const struct ending *ending);
void ending_find_survivors(const struct ending *ending);
