/* What a run's network mode needs, and starting the roles that make that network. */
#pragma once

#include "capture/internet/script/responses.h"
#include "common/jail/spawn.h"
#include "common/stored/store.h"
#include "detonator/run/request.h"

/* Zeroed, it is air-gapped. */
struct network_plan {
    enum net_mode mode;
    const struct lab_policy *policy; /* borrowed */
    struct responses responses;
    struct buffer replayed;
    struct stored authority;
    struct buffer certificate; /* for the guest to trust; empty unless the mode is simulated */
};

/* Fails, before anything has started, if the mode cannot be had. Call network_plan_free either way. */
bool network_plan_make(const struct run_request *request, const struct progress *progress,
                       struct network_plan *plan, struct error *error);
void network_plan_free(struct network_plan *plan);

/* Starts zeroed. The caller ends the roles, whether or not network_start fails. */
struct network_roles {
    struct role *recorder;
    struct role *internet; /* only in the simulated mode */
};

/* Returns the tap, which lasts until the recorder's next message, or -1. Every rule is in force by then. */
int network_start(const struct network_plan *plan, const char *mac, struct network_roles *roles,
                  struct error *error);
