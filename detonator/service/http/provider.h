/* Talks to the OpenID provider. These return JSON that is the caller's, or NULL with the reason. */
#pragma once

#include "common/stored/json.h"
#include "detonator/settings/options.h"

/* Its metadata, as in OpenID Connect Discovery 1.0. */
json_object *provider_discover(const struct options *options, struct error *error);

/* Of one sign-in. */
struct grant {
    const char *code, *verifier, *nonce, *redirect;
};

/* Trades the code for what the provider says of the person. */
json_object *provider_redeem(const struct options *options, json_object *metadata, const struct grant *grant,
                             struct error *error);

/* The claim that has the groups. Its name may be a path with dots. */
json_object *provider_find_groups(const struct options *options, json_object *claims);
/* Appends "&NAME=VALUE" to a query or a form. */
void provider_add_parameter(struct buffer *query, const char *name, const char *value);
