/* Brings a guest back from a reboot: a new kernel, from a snapshot of its own, is given the old one's disk.
 */
#pragma once

#include "detonator/run/guest.h"

/* For a guest that is HALT_REBOOTING. Adds the moment to the record's `reboots`. */
bool reboot_guest(struct guest *guest, const struct run_request *request, const struct progress *progress,
                  json_object *record, struct error *error);
/* Takes out of a plan what a guest with this record has used up. */
struct wire_sync reboot_trim_plan(struct wire_sync plan, json_object *record);
