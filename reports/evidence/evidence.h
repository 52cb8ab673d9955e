/* The files of a run's folder, as the analysis sees them. */
#pragma once

#include "common/stored/json.h"
#include "reports/support/arena.h"

struct evidence {
    json_object *record; /* run.json */
    /* By folder: the findings of an archive's other members. NULL while they are being ranked. */
    json_object *siblings;
    struct cursor sample, events, capture;
    struct cursor journal;   /* empty unless the internet was simulated */
    struct cursor documents; /* empty unless any was read */
    struct cursor earlier;   /* the report that this analysis replaces, if any */
    struct cursor entry;     /* the file that ran: a member, or the sample itself */
    bool is_mapped;          /* these are mapped files, whose pages can be let go */

    /* Gets a file of one of the folders for contents. Leaves `bytes` alone if it fails. */
    bool (*fetch)(const char *folder, const char *name, struct cursor *bytes);
    void (*release)(struct cursor bytes);
    /* Adds a file to dropped/, where `fetch` then finds it. */
    void (*keep)(struct cursor bytes);
    /* Runs an extractor on a file of the run's folder. Returns its answer as JSON; may be NULL itself. */
    json_object *(*extract)(const char *extractor, const char *file);
    /* Has Suricata read a capture. Gives its lines, for `release`. NULL itself unless the user gave it rules.
     */
    struct cursor (*detect)(struct cursor capture);
};

/* The sample, or a member of it. */
struct submitted {
    const char *name, *type, *sha256;
    const char *own_name, *how; /* its name in what it came from, and how it did */
    int64_t parent;             /* the number of that member, or 0 */
};

/* One moment by both clocks. It ends a run of frames, which began at `since`. */
struct clock_pair {
    int64_t host, guest, since;
};

/* A credential that the guest had, with a marker in it. `host` is where its honest client sends it, or "". */
struct bait {
    const char *kind, *path, *marker, *host;
};

/* What the analysis goes by in run.json. A text that it lacks is "". */
struct record {
    const char *outcome, *reason, *limit, *net, *engine, *user, *command;
    struct submitted sample, entry; /* the second is the file that ran, which may be the first */
    const char *unfollowed;
    int64_t reused_from; /* the task whose evidence this is, or 0 */
    bool has_documents, lacks_desktop, is_for_desktop;
    bool has_emulators, has_runtimes; /* its image has */
    bool is_only_read;                /* it needed no guest */
    bool is_member, is_url, is_for_windows, has_wine, had_guest, ended_idle;
    int64_t started, ended, start_error, wait_status, events_lost, timeout;
    GPtrArray *members, *clock_pairs, *bait, *decoys; /* the last are paths */
    int64_t rebooted;                                 /* the guest time of the first reboot, or 0 */
    bool was_interrupted;                             /* by a reboot that was not its own */
    GPtrArray *omissions;                             /* a sentence for each limit that the recording met */
};

/* Borrows the texts of `json`. */
struct record record_read(struct arena *arena, json_object *json);
/* A count or a time from run.json, bounded so that sums of them cannot overflow. */
int64_t record_amount(json_object *json, const char *key);
