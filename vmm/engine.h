/* The supervisor's side of the engines: choosing one, and starting a machine on it. */
#pragma once

#include "common/jail/spawn.h"
#include "common/stored/digest.h"
#include "vmm/role.h"

struct engine {
    const char *name;
    enum role_id role, booting_role;
    bool (*usable)(struct error *error);
    const char *remedy;     /* what may make it usable */
    const char *depends_on; /* the file, besides our own program, whose version shapes its snapshots */
};

/* In the order of preference. Returns NULL past the last. */
const struct engine *engine_at(size_t index);
/* `name` is an engine's, or "auto" for the first that is usable. */
const struct engine *engine_choose(const char *name, struct error *error);
/* A digest of everything on this computer that the engine's snapshots depend on. */
bool engine_identify(const struct engine *engine, struct digest *identity, struct error *error);

/* In the order of vmm/role.h. */
struct machine_files {
    int memory, state, disk, scratch, tap, channel, kernel, initramfs;
};

/* The machine is then driven with the messages of vmm/role.h, and reverted by role_end. */
struct role *engine_start(const struct engine *engine, struct machine_arguments arguments,
                          const struct machine_files *files, struct error *error);
