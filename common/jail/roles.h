/* The table of roles: the programs that interpret a guest's or a submitter's bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum role_id {
    ROLE_INTAKE,
    ROLE_UNPACKER,
    ROLE_MACHINE_KVM,
    ROLE_MACHINE_EMULATED,
    ROLE_RECEIVER,
    ROLE_RECORDER,
    ROLE_INTERNET,
    ROLE_ANALYSIS,
    ROLE_PRESENTER,
};

/* A role talks to the supervisor on this descriptor. Those that it was given follow it, in order. */
#define ROLE_CONTROL_FD 3
#define ROLE_FIRST_FD 4
#define ROLE_MAX_FDS 12

/* Who a role is in its user namespace, and on the host too when root started it. */
#define ROLE_NOBODY 65534

#define ROLE_SCRATCH "/scratch" /* a folder in memory, for a role that has one */
#define ROLE_7ZIP "/usr/bin/7zz"

struct role_description {
    const char *program;        /* its name under libexec */
    const char *title;          /* what error messages call it */
    const char *system_calls;   /* what its jail allows beyond the basic ones, separated by spaces */
    const char *visible_paths;  /* what its jail shows of the host, read-only, separated by spaces */
    size_t address_space_bytes; /* 0 for no limit */
    bool has_scratch;
};

const struct role_description *role_describe(enum role_id id);
