/* A guest that is restored before there is a sample for it, and held. It serves one run, like any other. */
#pragma once

#include "detonator/run/guest.h"
#include "detonator/run/image_cache.h"

/* Starts zeroed, and must not move. */
struct spare {
    bool is_ready;
    struct image_cache image_cache;
    struct network_plan network;
    struct guest guest;
};

/* For the runs that are like this request. A failure only leaves it unready, since a run will say the same.
 */
void spare_prepare(struct spare *spare, const struct run_request *usual);
/*
 * Returns it, running, if it is just what guest_start would make of the plan. Otherwise it is ended. Accepts
 * NULL. The caller closes the guest.
 */
struct guest *spare_take(struct spare *spare, const struct guest_plan *plan);
