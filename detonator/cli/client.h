/* Calls the service's API, for the commands that need it. */
#pragma once

#include "common/stored/json.h"
#include "detonator/cli/commands.h"

/* One call. `path` follows /api/v1. Starts zeroed but for the first two members. */
struct call {
    const char *method, *path;
    struct strings names, values;      /* fields: in the query, or for POST in a form */
    struct strings file_fields, files; /* uploads, by their paths */
};

void call_add(struct call *call, const char *name, const char *value);
void call_add_file(struct call *call, const char *field, const char *path);
/* Adds each of these options that was given as a flag, and the arguments after "--". The service has its own
 * defaults. */
void call_add_flags(struct call *call, const struct options *options, const char *names);

/* Returns the reply, or NULL with the reason. Frees the call's lists. A service that is restarting is waited
 * for. */
json_object *client_call(const struct invocation *invocation, struct call *call, struct error *error);
json_object *client_get(const struct invocation *invocation, struct error *error, const char *format, ...)
    PRINTF_LIKE(3);
