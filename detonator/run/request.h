/* What a caller asks of one detonation. Everything in it has been checked, and is borrowed. */
#pragma once

#include <stdint.h>

#include "capture/modes.h"
#include "common/memory.h"
#include "introspection/wire.h"

#define PROFILE_NAMES "server", "workstation"
#define USUAL_MACHINE ((struct machine_choice){"server", 4, 8192, 0})

/* What the sample is to see. */
struct machine_choice {
    const char *profile;
    unsigned cpus, memory_mib;
    uint32_t seed; /* 0 for whichever the snapshot has */
};

struct run_request {
    const char *home; /* the state folder, as an absolute path */
    const char *sample;
    const char *out;   /* NULL for a new folder in the state folder */
    const char *input; /* a file for the sample's standard input, or NULL */
    const char *engine, *image, *user;
    bool is_image_chosen;        /* for this run, and not by a setting */
    bool builds_image;           /* if it is missing or out of date */
    struct strings *lacking;     /* if set, an image that is not built fails the run, and is named here */
    const char *export;          /* of a library, or NULL */
    const char *command;         /* to run in place of the sample, or NULL */
    const char *dependencies;    /* a folder of packages, or NULL */
    const char *earlier_attempt; /* a sentence about the run that this one replaces, or NULL */
    enum net_mode net;
    const char *responses;                              /* a file for the simulated mode, or NULL */
    struct strings sent_response_names, sent_responses; /* a submitter's, as sent_responses_read takes them */
    const char *replay; /* the folder of a run whose answers the simulated mode gives, or NULL */
    struct lab_policy policy;
    struct strings arguments, variables, companions;
    struct strings passwords, entries; /* for an archive */
    /* What the guest calls the sample, the input and each companion. With none, each has its path's name. */
    const char *sample_name, *input_name;
    struct strings companion_names;
    int64_t task;                /* its number in the service's queue, or 0 */
    const char *url;             /* if set, this is the sample */
    int64_t timeout, guest_time; /* nanoseconds */
    bool awaits_persistence;     /* past `guest_time`, if it is first due within a day */
    bool may_interact;           /* with the real internet */
    bool real_time, trigger_boot, trigger_login, trigger_reboot;
    struct machine_choice machine;
    int64_t memory_cap;  /* bytes of its RAM that the guest may touch, or 0 for the usual */
    struct spare *spare; /* a guest that is waiting, or NULL */
    bool is_live;
    enum wire_pause pauses;
    int64_t clock; /* nanoseconds since 1970, or 0 for the host's date */
};

/* Whether links are followed, buttons pressed and forms filled in. On the real internet that tells the
 * attacker. */
static inline bool request_interacts(const struct run_request *request)
{
    return request->net != NET_FULL || request->may_interact;
}
