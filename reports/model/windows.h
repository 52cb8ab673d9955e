/* What only a Windows program does. Members are named, and may be NULL, as in docs/reports.md. */
#pragma once

#include "reports/model/processes.h"
#include "reports/support/table.h"

struct registry_change {
    const char *key, *name, *op, *value, *type, *error;
    const struct process *process;
    int64_t time, last_time, count, index;
};

/* A mutex, a pipe, a library, a window, a button or a screenshot. */
struct desktop_object {
    const char *name, *png;
    const struct process *process;
    int64_t time, width, height;
    bool created;
};

/* A service, or a scheduled task. */
struct autostart {
    const char *name, *title, *command, *start, *key, *schedule;
    const struct process *process;
    int64_t time;
    bool driver;
};

/* Equal calls of one process are one row. */
struct api_call {
    const char *category, *name, *result;
    GPtrArray *arguments; /* each "NAME=VALUE" */
    const struct process *process;
    int64_t time, thread, count, index;
};

/* All that one process did to the memory and the threads of another. */
struct injection {
    const char *technique, *target_name;
    GPtrArray *steps;
    const struct process *process, *target; /* the second is no_process for one of Wine's own */
    int64_t time, bytes, index;
};

struct windows {
    const char *wine; /* its version; NULL if no guest ran */
    struct table services, tasks, mutexes, pipes, libraries, windows, pressed;
    struct table calls, injections;
    GHashTable *call_counts; /* by process and function: how many rows it has */
    size_t calls_cut;        /* functions whose later calls the guest did not record */
    GPtrArray *screenshots;
    GPtrArray *obstacles, *messages; /* texts: where Wine fell short, and what it said */
};
