/* Starts a guest from its clean snapshot, and gives it its job. */
#pragma once

#include "detonator/run/execution.h"
#include "detonator/run/guest.h"
#include "detonator/run/image_cache.h"

struct outset {
    const struct engine *engine;
    const struct prepared_image *prepared_image;
    const struct network_plan *network;
    const struct run_folder *folder;
};

struct guest_plan outset_plan_guest(const struct outset *outset, const struct run_request *request);
/* For a guest that has started by that plan. Adds to `record` what the guest is. */
void outset_give_job(struct guest *guest, const struct execution *execution, json_object *record);
/* Both, with guest_start between them. Call guest_close whether or not it fails. */
bool outset_start_guest(struct guest *guest, const struct outset *outset, const struct execution *execution,
                        json_object *record, struct error *error);
