/*
 * A running guest and the roles around it: the machine, the receiver, and those of its network. This moves
 * their messages to the evidence files, and keeps what they say of the guest. It decides nothing.
 */
#pragma once

#include "capture/internet/role.h"
#include "capture/recorder/role.h"
#include "detonator/run/contents.h"
#include "detonator/run/delivery.h"
#include "detonator/run/folder.h"
#include "detonator/run/network.h"
#include "detonator/run/pacing.h"
#include "detonator/run/profile.h"
#include "detonator/run/ram.h"
#include "introspection/receiver/role.h"
#include "vmm/engine.h"

/* Indexes into an open snapshot's `fds`. */
enum snapshot_file {
    SNAPSHOT_MEMORY,
    SNAPSHOT_STATE
};

struct guest_plan {
    const char *home; /* for the scratch disk; a boot needs none */
    const struct engine *engine;
    const struct stored *image;
    struct profile profile;
    size_t cap; /* how much of its RAM it may touch; 0 for all */
    enum machine_start start;
    bool real_time;
    const struct stored *snapshot; /* on a boot, its files are to be written */
    struct cursor pages, scratch;  /* of a checkpoint, packed */
    struct wire_status before;     /* the last of the boot before this one; its time is 0 if there was none */
    const struct network_plan *network; /* NULL for air-gapped */
    const struct run_folder *folder;    /* where the evidence goes; NULL for nowhere */
};

enum guest_condition {
    GUEST_UP,
    GUEST_DOWN,
    GUEST_LOST
};

struct guest {
    struct buffer outbox;     /* frames for the agent; add to it, and guest_wait sends them */
    struct delivery delivery; /* more of them, which follow those */

    int64_t date, dated; /* what its clock read, and at what guest time; 0 for that of the next status */

    enum guest_condition condition;
    char reason[600]; /* why it is not up */
    unsigned greetings;
    struct wire_status status; /* the latest; its time is 0 until there is one */
    int64_t last_sign;         /* when the agent last spoke or listened, by clock_steady */
    struct buffer console;     /* its start, up to the limit */
    struct buffer console_end;
    uint64_t console_dropped;
    struct buffer obtained;                 /* a struct obtained for each file that a page or a macro gave */
    struct receiver_totals receiver_totals; /* these three are set by guest_stop */
    struct recorder_totals recorder_totals;
    struct internet_totals internet_totals;

    uint64_t events_dropped; /* by earlier receivers */
    struct buffer carried;   /* frames for the agent of the next boot */

    /* A live guest's supervisor sets these. guest_wait also returns when the descriptor is readable. */
    int other_fd;
    void (*hear_session)(void *context, struct cursor frame);
    void *context;

    struct guest_plan plan;
    struct stored boot_snapshot; /* the plan's, after a reboot */
    struct role *machine, *receiver;
    struct network_roles network;
    struct pacing pacing;
    int channel, tap, scratch;
    pid_t process; /* the one with the RAM, once it is known */
    bool is_held;
    size_t capture_skipped; /* what is left of a header that the file has already */
    unsigned rests, flushes_due;
    struct content_sink contents, streams;
    size_t sent, evidence_bytes[EVIDENCE_FILES];
    unsigned answers_due;
    int64_t next_count;         /* of the RAM that it has touched */
    int64_t next_poll;          /* 0 while a status is not to be asked for */
    int64_t next_probe, probed; /* the second is 0 unless a probe awaits its answer */
};

/* Returns with the guest running and its network recorded. Call guest_close whether or not it fails. */
bool guest_start(struct guest *guest, struct guest_plan plan, struct error *error);
/* Lets a held guest that had no folder go on, under a plan that has one and is otherwise the same. */
bool guest_adopt(struct guest *guest, struct guest_plan plan, struct error *error);
/*
 * Handles what happens next, waiting no later than `deadline`, a time of clock_steady. A guest that is down
 * or lost is no failure: these fail only when the appliance does.
 */
bool guest_wait(struct guest *guest, int64_t deadline, struct error *error);
/* Sends the machine a message of vmm/role.h, and waits for the answer if it has one. `fd` is -1 if it needs
 * none. */
bool guest_command(struct guest *guest, uint32_t type, int fd, struct error *error);
/* Ends the machine and its receiver, and starts others by the plan as it now is. The network stays. */
bool guest_replace_machine(struct guest *guest, struct error *error);
void guest_set_down(struct guest *guest, const char *reason);
struct ram guest_ram(struct guest *guest);
/* Ends the machine, and takes in the evidence that is still on its way, even after a failure. */
bool guest_stop(struct guest *guest, struct error *error);
void guest_close(struct guest *guest);
