/* Watches a guest that has been given its job, and alone decides when the run is over. */
#pragma once

#include "detonator/run/guest.h"
#include "detonator/run/request.h"

/* Stops the guest, and adds to `record` the fields of run.json that say how the run went. */
bool watch_guest(struct guest *guest, const struct run_request *request, json_object *record,
                 struct error *error);
