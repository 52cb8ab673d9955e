/* A believable machine: everything that follows from a profile, a size and a seed. */
#pragma once

#include "common/stored/json.h"
#include "detonator/run/request.h"
#include "vmm/machine.h"

struct profile {
    struct machine_choice choice;
    struct machine_shape shape;
    struct wire_machine inside;
};

/* With no seed, it draws one. */
struct profile profile_make(struct machine_choice choice);
/* The choice, as a snapshot's manifest and run.json have it. */
json_object *profile_describe(const struct machine_choice *choice);
/* Whatever is missing or out of range is the usual machine's. */
struct profile profile_read(json_object *description);
/* How much of its RAM a guest of this image may touch. `request` may be NULL. */
size_t profile_cap(const struct run_request *request, json_object *image);
