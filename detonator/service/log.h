/* The service's log: one JSON object on a line of standard error for each event. */
#pragma once

#include "common/error.h"
#include "detonator/service/queue/database/value.h"

struct log_field {
    const char *name;
    struct value value;
};

/* `fields` ends with one that has no name. A text may be any bytes, and a null one is left out. */
void log_event(const char *event, const struct log_field *fields);

#define LOG(event, ...) log_event(event, (struct log_field[]){__VA_ARGS__, {0}})

/* For a step that is retried: logs its failure unless `last` holds the same one. */
void log_trouble(const char *event, const struct error *error, struct error *last);
