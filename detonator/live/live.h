/* All that a live guest's supervisor holds. */
#pragma once

#include "common/limits.h"
#include "detonator/live/control.h"
#include "detonator/run/plan.h"
#include "detonator/run/watch.h"

/* What a guest is started or restored with. */
struct live_terms {
    const struct run_request *request;
    json_object *settings; /* the options that a fork or a restore inherits */
    int64_t lifetime, quota;
    bool prolongs;            /* a restored guest is watched for the request's guest time from now */
    const char *checkpoint;   /* its folder, or NULL to start afresh */
    const char *act, *origin; /* "fork" and the parent's id, or "restore" and the checkpoint's name */
};

struct client {
    int fd;           /* -1 if the place is free */
    uint32_t session; /* 0 if it has none */
    enum {
        CLIENT_SPEAKS,
        CLIENT_AWAITS_SETTLING,
        CLIENT_AWAITS_OUTPUT,
        CLIENT_AWAITS_STOP
    } state;
    uint64_t mark;    /* the guest time, or the place in the terminal's output, that it waits for */
    int64_t patience; /* for output, by clock_steady */
};

/* The shell that the web interface shows to everybody who looks. */
struct terminal {
    uint32_t session;
    struct buffer output, input;
    uint64_t dropped; /* from the start of the output */
    bool awaits_taken;
};

struct live {
    const struct place *place;
    struct live_terms terms;
    const struct progress *progress;
    json_object *record; /* run.json */
    int64_t born;        /* by clock_steady */

    struct plan plan;              /* if it was started afresh */
    struct stored image, snapshot; /* and otherwise */
    struct network_plan network;
    struct run_folder run;
    struct guest guest;
    bool has_guest;
    struct watch watch;

    bool is_paused, has_fault;
    bool must_wake;      /* from its doze, since there is something for the agent */
    struct error fault;  /* after which the guest cannot go on */
    const char *stopper; /* why it is being stopped, or NULL */

    int listener, events;
    struct client clients[LIMIT_LIVE_CLIENTS];
    uint32_t last_session;
    size_t reboots; /* that the sessions know of */
    struct terminal terminal;
};
