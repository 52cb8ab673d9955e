/* The analyst's responses file, which docs/network.md describes, and finding the rule for a request. */
#pragma once

#include "common/stored/json.h"

#define RESPONSES_FORMAT 1

/* Starts zeroed. */
struct responses {
    /* Each has scheme, host, port, path, action and value; a "file" also has offset, size and sha256. */
    json_object *rules;
    struct buffer bodies; /* the files, end to end */
};

/* Refuses a bad file, naming the line. */
bool responses_read(const char *path, struct responses *responses, struct error *error);
void responses_free(struct responses *responses);

/* For a DNS query, only the host. */
struct resource {
    const char *scheme, *host;
    unsigned port;
    const char *path; /* with its query */
};

/* The first rule from `*next` on with this action and a pattern that fits, or NULL. Moves `*next` past it. */
json_object *responses_find(json_object *rules, const struct resource *resource, const char *action,
                            size_t *next);
/* `other` may be NULL. */
bool responses_share_pattern(json_object *rule, json_object *other);
