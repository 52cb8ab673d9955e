/* What a request for a file gets: the analyst's choice, or else a stand-in that fits what was asked for. */
#pragma once

#include "capture/internet/internet.h"
#include "capture/internet/responses.h"

struct wish {
    struct resource resource;
    const char *method, *accept, *agent; /* as in HTTP */
};

struct reply {
    int status;
    const char *type;
    struct strings headers;
    struct buffer body;
};

struct reply reply_choose(struct internet *internet, const struct wish *wish);
void reply_free(struct reply *reply);
