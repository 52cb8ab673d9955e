/* The table of options, and their values from the command line, the environment and detonator.conf. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/memory.h"

#define OPTIONS_OF_RULES "yara sigma suricata silence weight extractors well-known "

enum option_id {
    OPTION_OUT,
    OPTION_JSON,
    OPTION_NET,
    OPTION_RESPONSES,
    OPTION_REPLAY,
    OPTION_TIMEOUT,
    OPTION_GUEST_TIME,
    OPTION_REAL_TIME,
    OPTION_TRIGGER,
    OPTION_ENGINE,
    OPTION_IMAGE,
    OPTION_BUILD_IMAGE,
    OPTION_EXPORT,
    OPTION_COMMAND,
    OPTION_DEPENDENCIES,
    OPTION_FAIL_ON,
    OPTION_PROFILE,
    OPTION_CPUS,
    OPTION_MEMORY,
    OPTION_SEED,
    OPTION_PAUSE_AT,
    OPTION_LIFETIME,
    OPTION_AS_SAMPLE,
    OPTION_FOLDER,
    OPTION_ALLOW_NET,
    OPTION_USER,
    OPTION_CLOCK,
    OPTION_ENV,
    OPTION_STDIN,
    OPTION_WITH,
    OPTION_PASSWORD,
    OPTION_ENTRY,
    OPTION_INTERACT,
    OPTION_YARA,
    OPTION_SIGMA,
    OPTION_SURICATA,
    OPTION_SILENCE,
    OPTION_WEIGHT,
    OPTION_EXTRACTORS,
    OPTION_WELL_KNOWN,
    OPTION_FORCE,
    OPTION_MIRROR,
    OPTION_POWERSHELL,
    OPTION_SELF_TEST,
    OPTION_REPEAT,
    OPTION_WORKERS,
    OPTION_FORMAT,
    OPTION_LISTEN,
    OPTION_WATCH,
    OPTION_OUTBOX,
    OPTION_NO_AUTH,
    OPTION_QUEUE,
    OPTION_STORE,
    OPTION_S3_ENDPOINT,
    OPTION_SERVER,
    OPTION_TOKEN,
    OPTION_CA_CERTIFICATE,
    OPTION_WAIT,
    OPTION_PRIORITY,
    OPTION_TAG,
    OPTION_REFERENCE,
    OPTION_STATUS,
    OPTION_VERDICT,
    OPTION_LIMIT,
    OPTION_SINCE,
    OPTION_APPLY,
    OPTION_READ_ONLY,
    OPTION_HELP,
    OPTION_ALLOW_FULL, /* this and the rest are settings that no command takes as a flag */
    OPTION_REQUIRE_CGROUPS,
    OPTION_MEMORY_CAP,
    OPTION_GUEST_QUOTA,
    OPTION_MAX_GUESTS,
    OPTION_FULL_BLOCK,
    OPTION_FULL_RESOLVER,
    OPTION_FULL_PACKET_RATE,
    OPTION_FULL_CONNECTION_RATE,
    OPTION_FULL_NETWORK,
    OPTION_HOST_ONLY_NETWORK,
    OPTION_LAB_SERVER,
    OPTION_TLS_CERTIFICATE,
    OPTION_TLS_KEY,
    OPTION_PUBLIC_URL,
    OPTION_OIDC_ISSUER,
    OPTION_OIDC_CLIENT_ID,
    OPTION_OIDC_CLIENT_SECRET,
    OPTION_OIDC_GROUPS_CLAIM,
    OPTION_OIDC_READ_ONLY_GROUP,
    OPTION_OIDC_ANALYST_GROUP,
    OPTION_OIDC_ADMINISTRATOR_GROUP,
    OPTION_WEBHOOK,
    OPTION_WEBHOOK_SECRET,
    OPTION_KEEP_DAYS,
    OPTION_KEEP_HISTORY_DAYS,
    OPTION_KEEP_IMAGES,
    OPTION_KEEP_WARM,
    OPTION_REUSE_DAYS,
    OPTION_SHARE,
    OPTION_QUOTA,
    OPTION_FIRST_TOKEN,
    OPTION_KEEP_SIZE,
    OPTION_MIN_FREE,
    OPTION_MAX_UPLOAD,
    OPTION_WATCH_SETTLE,
    OPTION_RETRIES,
    OPTION_LEASE,
    OPTION_COUNT,
};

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
/* `names`, here and below, is a list of options separated by spaces. */
bool option_is_among(enum option_id id, const char *names);
void options_print_help(FILE *stream, const char *names);

/* Starts zeroed. */
struct options {
    struct strings values[OPTION_COUNT];
    struct strings origins[OPTION_COUNT]; /* where each value came from, for an error to name */
    struct strings operands;
    struct strings rest; /* what followed "--" */
};

/* An option that does not repeat keeps only its last value. */
void options_add(struct options *options, enum option_id id, const char *value, const char *origin);
/* `arguments` ends with NULL. Every command takes --help besides `names`. */
bool options_parse(struct options *options, char *const *arguments, const char *names, struct error *error);
/* Sets what is not set yet from the DETONATOR_* variables. */
void options_read_environment(struct options *options);
/* Sets what is not set yet from other options. */
void options_inherit(struct options *options, const struct options *from);
/* Adds those of the named options that were given as flags, as words for another command. */
void options_list_flags(const struct options *options, const char *names, struct strings *words);
bool options_is_flag(const struct options *options, enum option_id id);
/* The value, else the fallback, which may be NULL. */
const char *options_get(const struct options *options, enum option_id id);
void options_free(struct options *options);
