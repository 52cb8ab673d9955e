/* The table of options, and their values from the command line, the environment and detonator.conf. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/memory.h"

enum option_id {
    OPTION_OUT,
    OPTION_JSON,
    OPTION_NET,
    OPTION_RESPONSES,
    OPTION_TIMEOUT,
    OPTION_GUEST_TIME,
    OPTION_ENGINE,
    OPTION_IMAGE,
    OPTION_USER,
    OPTION_CLOCK,
    OPTION_ENV,
    OPTION_STDIN,
    OPTION_WITH,
    OPTION_PASSWORD,
    OPTION_ENTRY,
    OPTION_YARA,
    OPTION_SIGMA,
    OPTION_SILENCE,
    OPTION_WELL_KNOWN,
    OPTION_FORCE,
    OPTION_REPEAT,
    OPTION_WORKERS,
    OPTION_FORMAT,
    OPTION_HELP,
    OPTION_ALLOW_FULL, /* this and the rest are settings that no command takes as a flag */
    OPTION_FULL_BLOCK,
    OPTION_FULL_RESOLVER,
    OPTION_FULL_PACKET_RATE,
    OPTION_FULL_CONNECTION_RATE,
    OPTION_FULL_NETWORK,
    OPTION_HOST_ONLY_NETWORK,
    OPTION_LAB_SERVER,
    OPTION_COUNT,
};

#define OPTION_BIT(id) (UINT64_C(1) << (id))

struct option_description {
    const char *name;
    const char *value;    /* what help calls it; NULL for an option that takes none */
    const char *fallback; /* may be NULL */
    bool repeats;
    bool is_setting; /* it can also come from the environment and detonator.conf */
    const char *help;
};

const struct option_description *option_describe(enum option_id id);
/* Ignores case, and takes "_" for "-". Returns OPTION_COUNT if there is none. */
enum option_id option_find(const char *name, size_t length);
void options_print_help(FILE *stream, uint64_t wanted);

/* Starts zeroed. */
struct options {
    struct strings values[OPTION_COUNT];
    char *origins[OPTION_COUNT]; /* where each came from, for an error to name */
    struct strings operands;
    struct strings rest; /* what followed "--" */
};

/* Takes over `origin`. An option that does not repeat keeps only its last value. */
void options_add(struct options *options, enum option_id id, const char *value, char *origin);
/* `arguments` ends with NULL. `allowed` has an OPTION_BIT for each option that the command takes. */
bool options_parse(struct options *options, char *const *arguments, uint64_t allowed, struct error *error);
/* Sets what is not set yet from the DETONATOR_* variables. */
void options_read_environment(struct options *options);
/* The value, else the fallback, which may be NULL. */
const char *options_get(const struct options *options, enum option_id id);
void options_free(struct options *options);
