/* The table of roles: the programs that interpret a guest's or a submitter's bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum role_id {
    ROLE_INTAKE,
    ROLE_UNPACKER,
    ROLE_MACHINE_KVM,
    ROLE_MACHINE_KVM_BOOT, /* the same program while it takes a snapshot, which no sample is part of */
    ROLE_MACHINE_EMULATED,
    ROLE_RECEIVER,
    ROLE_RECORDER,
    ROLE_INTERNET,
    ROLE_ANALYSIS,
    ROLE_PRESENTER,
    ROLE_EXTRACTOR,
    ROLE_DETECTOR,
    ROLE_HTTP,
    ROLE_RESPONSES,
    ROLES
};

/* A role talks to the supervisor on this descriptor. Those that it was given follow it, in order. */
#define ROLE_CONTROL_FD 3
#define ROLE_FIRST_FD 4
#define ROLE_MAX_FDS 12

#define ROLE_NAMESPACES                                                                                      \
    (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWNET |               \
     CLONE_NEWCGROUP)

/* Who a role is in its user namespace, and on the host too when root started it. */
#define ROLE_NOBODY 65534

#define ROLE_SCRATCH "/scratch" /* a folder in memory, for a role that has one */
#define ROLE_7ZIP "/usr/bin/7zz"
#define ROLE_7ZIP_ITSELF "/usr/lib/7zip/7zz" /* from Debian 13, where the first is a shell script */
#define ROLE_PYTHON "/usr/bin/python3"
#define ROLE_QEMU "/usr/bin/qemu-system-x86_64"

/* What a role may use of the host. docs/limits.md states these. */
struct share {
    size_t memory_bytes; /* a machine has its guest's RAM besides */
    unsigned threads, processors;
};

struct role_description {
    const char *program; /* its name under libexec */
    const char *title;   /* what error messages call it */
    struct share share;

    const char *system_calls; /* separated by spaces; filter.c narrows some by their arguments */
    const uint32_t *requests; /* of ioctl, ending with 0; or NULL */

    const char *tool;          /* another program that it runs, which its root has with its libraries */
    const char *visible_paths; /* what else that needs, separated by spaces */
    unsigned descriptors;      /* that it may have open, if it needs more than most */
    bool has_only_threads;     /* its clone makes no process */
    bool has_scratch;
    bool has_large_file; /* it writes up to LIMIT_SCRATCH_BYTES to a file that it is given */

    bool dies_of_others; /* any other call kills it; otherwise that fails, since libraries probe for features
                          */
};

const struct role_description *role_describe(enum role_id id);
/* The path of its tool on this computer, which may not be installed; NULL if it has none. */
const char *role_tool(const struct role_description *role);
