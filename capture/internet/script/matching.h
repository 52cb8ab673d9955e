/* Finds the rule of a responses file that answers a request, and moves its conversation on. */
#pragma once

#include "common/stored/json.h"

#define ACTIONS_WITH_BODY "file text bytes"

struct resource {
    const char *scheme, *host; /* for a DNS query, the scheme is "" */
    unsigned port;
    const char *path;   /* with its query */
    const char *method; /* for DNS, the type, since each goes through the turns by itself; or NULL */
    struct cursor body;
};

/*
 * The first rule from `*next` on whose turn it is, whose conditions fit, and whose action is one of these,
 * which are separated by spaces; or NULL. Moves `*next` past it.
 */
json_object *script_find(json_object *rules, const struct resource *resource, const char *actions,
                         size_t *next);
/* Whether any rule is about that place, whatever is sent to it. */
bool script_covers(json_object *rules, const struct resource *resource);
/* Either may be NULL. */
bool script_share_sequence(json_object *rule, json_object *other);
/* Gives the next turn to the sequences of the rules that made one answer. The last turn stays. */
void script_advance(json_object *rules, const struct resource *resource, json_object *used);
/* Appends what the rule says to send. `bodies` are those of struct responses. */
void script_add_body(json_object *rule, struct cursor bodies, struct buffer *body);
