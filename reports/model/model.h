/*
 * All that the analysis knows about one run. Members are named as in docs/reports.md, and a text may be NULL
 * as there. Times are nanoseconds since the sample started. document/sections.c turns it into JSON.
 */
#pragma once

#include "common/platform.h"
#include "common/stored/digest.h"
#include "reports/model/analyst.h"
#include "reports/model/documents.h"
#include "reports/model/finding.h"
#include "reports/model/package.h"
#include "reports/model/traffic.h"
#include "reports/model/windows.h"

/* Those from OP_CREATE on change a file. */
enum operation {
    OP_OPEN,
    OP_FIND,
    OP_READ,
    OP_LIST,
    OP_EXECUTE,
    OP_CREATE,
    OP_WRITE,
    OP_TRUNCATE,
    OP_DELETE,
    OP_RENAME,
    OP_LINK,
    OP_CHMOD,
    OP_CHOWN,
    OP_XATTR,
    OP_CHATTR,
    OP_TIMES,
    OPERATIONS
};

/* A set, in the order in which they first happened. */
struct operations {
    uint8_t count, order[OPERATIONS];
};

struct file {
    const char *path, *sha256, *from, *to, *target, *attribute, *mode, *diff;
    struct operations done, failed;
    GPtrArray *errors, *processes;
    GPtrArray *noted;      /* the names of its optional members, in the order in which they were set */
    const char *not_found; /* why it was looked for in vain; this counts only if nothing else happens */
    int64_t time, index;
    bool folder, changed, decoy;
};

struct transfer {
    const char *direction, *url;
    GPtrArray *paths; /* where it was saved, if that tells it from another transfer */
};

/* A dropped file, or a dump of memory. */
struct content {
    const char *sha256, *type;
    const char *in_memory; /* in what form a process held it, or NULL */
    GPtrArray *paths, *transfers;
    const struct process *process;
    int64_t size, time;
    bool simulated, cut;
    bool is_installed; /* only a package manager wrote it */
};

/* What was sent or received, but is no file. */
struct body {
    const char *name;
    struct cursor bytes;
};

struct contents {
    struct table dropped, bodies; /* by SHA-256 */
    GPtrArray *memory;
    GPtrArray *installed;  /* those that were taken out of `dropped` for that */
    GHashTable *latest;    /* by path: the SHA-256 of what was last written there */
    GHashTable *originals; /* by path: that of the image's file, or NULL if it is too large */
    GHashTable *saved;     /* by a content and its writer, and by each of those paths: the paths */
    GHashTable *made_up;   /* the SHA-256 of each that the simulated internet invented */
    size_t transfers, transfer_bytes, transfers_omitted;
};

/* What is neither about a path nor an IP connection. */
struct action {
    const char *action, *detail, *error;
    const struct process *process;
    int64_t time, count, index;
};

/* The signs that something kept one process from its natural end. */
struct hindrance {
    const struct process *process;
    GPtrArray *complaints;         /* what an interpreter wrote to its standard error, in pieces */
    bool unheard;                  /* it wrote more than was kept */
    int64_t left, length, earlier; /* of a sleep, as the run ended */
};

struct hindrances {
    struct table complainers, askers,
        cut; /* by id: it read an empty standard input; its arguments were cut */
    GPtrArray *sleepers;
    GPtrArray *shortages; /* "memory", "disk" */
};

struct persistence {
    const char *kind, *path, *command;
    bool fired;
    bool is_before_reboot; /* the next two count only if it was written before one */
    bool survived, fired_after_reboot;
};

/* Code that an interpreter ran. */
struct script {
    const char *language, *source, *path, *sha256;
    const char *text;     /* what the report shows of it */
    const char *encoding; /* under which an earlier layer holds it, or NULL */
    struct buffer bytes;
    const struct process *process;
    const struct script *parent; /* the layer that most likely started it, or NULL */
    int64_t time, layer, count, index;
    bool cut, can_launch;
};

struct scripts {
    struct table listed; /* by SHA-256 */
    GPtrArray *all;      /* in their order, repeats too */
    GHashTable *open;    /* by an instance and a source: the one that more may follow */
    size_t bytes, modules;
    bool has_omitted;
};

/* A marker that left the guest. */
struct leak {
    const struct bait *bait;
    const char *destination, *channel, *encoding;
    const struct process *process;
    int64_t time;
};

/* What an extractor made of a file or a dump. */
struct config {
    const char *family, *extractor, *target, *where;
    json_object *values;
};

struct command {
    const char *text;
    bool decoded;
};

/* What the file that ran says without being run. */
struct static_facts {
    const char *elf_type, *machine; /* NULL unless it is ELF */
    bool cut_off, foreign;
    GPtrArray *imports, *commands, *urls;
    GPtrArray *bundled; /* the names of the scripts that PyInstaller put in it */
};

struct early_end {
    const char *cause, *text, *advice;
    const struct process *process;
    const char *missing; /* the name of what it lacked, or NULL */
};

/* Findings that are linked by one program, and that together have no honest use. */
struct chain {
    const char *name, *title, *subject;
    GPtrArray *roles, *findings; /* the second are JSON pointers */
};

/* An option that may turn an inconclusive run into a verdict. */
struct retry {
    const char *option, *value;
};

struct contribution {
    const char *title, *tactic, *ref;
    enum level level;
    int64_t points;
};

struct verdict {
    const char *label, *family;
    int64_t score;
    GPtrArray *summary, *contributions, *caveats, *chains;
    struct retry retry;
};

/* One item of the report's `behaviour`. */
struct normal_item {
    const char *kind, *what, *outcome;
};

struct indicator {
    const char *type, *value, *role;
    bool actionable;
    GPtrArray *citations;
};

struct model {
    struct arena *arena;
    const struct evidence *evidence;
    struct record record;
    struct event_log events;

    struct process_tree tree;
    struct analyst analyst;
    GHashTable *programs; /* the files whose code the listed processes ran */
    GPtrArray *files;
    struct table changed, seen; /* the same files; those only looked at cannot push out a change */
    GHashTable *folders;        /* how many paths in each have been met */
    GHashTable *decoys, *bait;  /* by path */
    struct scripts scripts;
    struct table leaks;
    struct contents contents;
    struct table actions, registry;
    GHashTable *action_counts, *latest_actions; /* by kind; and by kind, process and detail */
    struct traffic network;
    struct windows windows;
    struct desktop desktop;
    struct package package;
    GPtrArray *documents;
    GPtrArray *persistence, *missing_programs;
    struct hindrances hindrances;
    struct buffer output[2]; /* standard output and error, as bytes */
    struct static_facts facts;

    const char *outcome, *reason;
    struct want want;
    int64_t duration, events_lost;
    GPtrArray *cut_short;              /* of struct early_end */
    GPtrArray *truncated, *unexamined; /* sentences: what the report leaves out, and what was not opened */
    GPtrArray *unchecked;              /* sentences, as bytes: scans and matching that were cut short */
    GPtrArray *signatures, *yara;      /* findings */
    GPtrArray *configs, *failed_extractions; /* the second are sentences */
    GPtrArray *behaviour;
    struct verdict verdict;
    struct table indicators;
};

/* One event of the sample's. */
struct act {
    struct model *model;
    struct arena *arena;
    const struct event *event;
    const struct process *process; /* that it is listed under */
    int64_t time;
};

/* Guest time as the model counts it. */
int64_t model_time(const struct model *model, int64_t guest_time);
/* The first listed process, or no_process. */
const struct process *model_first_process(const struct model *model);
/* Its standard output (0) or error (1), as the report has it. */
const char *model_output(const struct model *model, int stream);
/* Whether a process ran the code in one of these paths. */
bool model_ran(const struct model *model, const GPtrArray *paths);
/* Whether the sample brought or wrote that file. */
bool model_is_own_file(const struct model *model, const char *path);
/* Whether it is an interpreter that runs one of the image's scripts. */
bool model_is_stock_script(const struct model *model, const struct program *program);
/* Adds a sentence to `truncated` unless the count is 0. */
void model_note_omitted(struct model *model, uint64_t count, const char *what);

/* Each of these builds its part of the model, and is given every act. */
void files_take(const struct act *act);
void contents_take(const struct act *act);
void actions_take(const struct act *act);
void hindrances_take(const struct act *act);
void scripts_take(const struct act *act);
void package_take(const struct act *act);

/* Whether the file is one that the package driver brought or had installed. */
bool package_has_file(const struct model *model, const char *path);
/* Keeps the first word on each. */
void package_add_dependency(struct model *model, struct dependency given);

/* After the network has been decoded: lists the scripts, and finds their layers. */
void scripts_finish(struct model *model);
/* Whether the text is in one of the sample's scripts, or else in its file. */
bool scripts_mention(const struct model *model, const char *text);
/* Keeps the first suggestion. */
void model_suggest_retry(struct model *model, const char *option, const char *value);

/* After the last act: lists the files in the order of first use, and the programs that were not found. */
void files_finish(struct model *model);
struct file *files_find(const struct model *model, const char *path);
bool operations_have(const struct operations *operations, enum operation operation);
const char *operation_name(enum operation operation);
/* Whether the sample made that name, by creating, linking or renaming. */
bool file_is_new(const struct file *file);

/* These follow the acts. The second returns whether the file is new, and must be kept. */
void contents_mark_made_up(struct model *model, const char *sha256);
bool contents_take_transfer(struct model *model, const struct content *file, struct transfer transfer);
void contents_take_body(struct model *model, const char *name, struct cursor bytes);
void contents_finish(struct model *model);
/* The SHA-256 of the file at a Windows path, if it is the sample or the sample wrote it; else NULL. */
const char *contents_find_for_windows(const struct model *model, const char *path);
/* The first URL that it was downloaded from, or NULL. `file` may be NULL. */
const char *content_download(const struct content *file);

/* An action's `detail`, or NULL if the act is none. */
const char *action_describe(const struct act *act);
/* The last row that the act may be listed in, or NULL. */
const struct action *action_find(const struct act *act, const char *detail);

/* Lists the places that the sample changed from which the system later starts something. */
void persistence_find(struct model *model);
