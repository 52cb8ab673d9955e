/* The supervisor's side of the engines: choosing one, and starting a machine on it. */
#pragma once

#include "common/jail/spawn.h"
#include "common/stored/digest.h"
#include "vmm/role.h"

struct engine {
    const char *name;
    enum role_id role, saving_role;
    bool (*usable)(struct error *error);
    const char *remedy;     /* what may make it usable */
    const char *depends_on; /* the file, besides our own program, whose version shapes its snapshots */
    size_t own_bytes;       /* the most memory that it needs beside the guest's */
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

/*
 * The machine is then driven with the messages of vmm/role.h, and reverted by role_end. `cap` is how much of
 * its RAM the guest may touch.
 */
struct role *engine_start(const struct engine *engine, const struct machine_arguments *arguments, size_t cap,
                          const struct machine_files *files, struct error *error);
/* The process that has the guest's RAM, or 0 while there is none. */
pid_t engine_find_process(const struct engine *engine, const struct role *machine);
