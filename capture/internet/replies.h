/* What a request for a file gets: the analyst's choice, what an earlier run got, or else a stand-in that fits
 * what was asked for. */
#pragma once

#include "capture/internet/internet.h"
#include "capture/internet/script/matching.h"

struct wish {
    struct resource resource;
    const char *accept, *agent; /* as in HTTP */
    bool is_glance;             /* it only asks about the answer, so it does not use that up */
};

struct reply {
    int status;
    const char *type;
    struct strings headers;
    struct buffer body;
    const struct dialogue *frames; /* of a WebSocket that is replayed, or NULL */
};

struct reply reply_choose(struct internet *internet, const struct wish *wish);
/* To a request for a WebSocket. The status is 101 unless the analyst or the earlier server refused. */
struct reply reply_choose_upgrade(struct internet *internet, const struct wish *wish);
void reply_free(struct reply *reply);
