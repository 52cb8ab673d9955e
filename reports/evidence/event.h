/* One line of events.jsonl. introspection/receiver/kinds.c says which members each kind has. */
#pragma once

#include "introspection/wire.h"
#include "reports/evidence/evidence.h"

/* What a process is there for. Part of what each of the last four does is routine. */
enum duty {
    DUTY_SAMPLE,
    DUTY_TRIAL,   /* it runs the sample with made-up input, so its failure says nothing */
    DUTY_BUILDER, /* a Python build, in which the sample's setup.py runs */
    DUTY_MANAGER,
    DUTY_TOOL, /* like a package manager, and so are its children */
    DUTY_DRIVER,
};

/* A member that its kind lacks is 0 or "". Texts are escaped as in a report, and belong to the arena. */
struct event {
    enum wire_kind kind;
    enum wire_flag flags;
    /* An instance is a process from one fork or exec to the next. The file calls its number `image`. */
    int64_t instance, parent, replaced;
    int64_t time, pid, ppid, uid, result, repeat;
    int64_t status, mode, bits, family, type, protocol, port, source_port, target_pid, signal, user, group,
        capabilities, length, fd, id, size, login, ours, opened, width, height, left, earlier;
    const char *path, *to, *target, *name, *exe, *invoked, *cwd, *address, *source, *filesystem, *call, *how,
        *data, *line, *sha256, *command, *op, *key, *value, *title, *of;
    GPtrArray *argv;

    /* Only a translation sets these, on an exec. They are NULL or false otherwise. */
    const char *emulator, *command_line, *hosted_file;
    const char *phase; /* of the step that this starts */
    enum duty duty;    /* these two are set on any event */
    bool is_routine;
    bool by_service;
};

#define KIND_BIT(kind) (UINT64_C(1) << (kind))
_Static_assert(KIND_END <= 64, "a set of kinds is one number");

struct event_sink {
    void (*take)(void *context, struct event *event);
    void *context;
};

struct event event_make(enum wire_kind kind);
/* Decodes each line in order. Returns how many were not events. */
size_t events_decode(struct arena *arena, struct cursor lines, bool is_mapped, struct event_sink sink);
/* The name of the errno that it failed with, or NULL. */
const char *event_error(const struct event *event);

/* Decoded events, packed so that a million take about 40 MB. Starts zeroed. */
struct event_log {
    struct buffer changes;
    struct event last;
};

void event_log_add(struct event_log *log, const struct event *event);
/* Turns the previous event into the next. Start with a zeroed one, and a cursor on the log's `changes`. */
bool event_log_next(struct cursor *rest, struct event *event);
