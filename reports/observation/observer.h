/* What the makers of facts share. */
#pragma once

#include "reports/observation/observe.h"

struct observer {
    const struct evidence *evidence;
    const struct behaviour *behaviour;
    struct matching *matching;
    json_object *actors;           /* by process id: its fields, once they were needed */
    json_object *files, *dropped;  /* by path, and by SHA-256: a place in the report's list */
    json_object *created, *latest; /* by path: whether the sample made it; the SHA-256 last written there */
    json_object *listed;           /* by "PROCESS PATH": whether it has listed that folder */
    json_object *registry;         /* by windows_acts_identify: a place in the report's list */
};

/* The fields of a process, borrowed; NULL for 0. */
json_object *observer_actor(struct observer *observer, int64_t id);
/* New fields for a row of `processes`, or for an exec event that has none. */
json_object *observer_describe_actor(struct observer *observer, json_object *row, int64_t parent);

/* Takes over `time`. The fact cites the process until fact_cite says more. */
struct fact fact_begin(struct observer *observer, enum source source, int64_t process, json_object *time);
/* `list` is a JSON pointer to one of the report's lists, and `place` a row's index in it, or NULL for none.
 */
void fact_cite(struct fact *fact, const char *list, json_object *place, const char *format, ...)
    PRINTF_LIKE(4);
/* Tries the rules on it, and releases it. */
void fact_submit(struct observer *observer, struct fact *fact);

/* Adds one more value to a field, unless it is empty or there already. `text` is escaped as in a report. */
void field_add(json_object *fields, const char *name, const char *text);
void field_add_number(json_object *fields, const char *name, int64_t number);
void field_add_flag(json_object *fields, const char *name, bool flag);

void observe_file_event(struct observer *observer, json_object *event, int64_t process);
void observe_network(struct observer *observer);
void observe_registry_event(struct observer *observer, json_object *event, int64_t process);

/* `commands` are those that were found in the sample without running it. */
void observe_scripts(struct observer *observer, json_object *commands);
