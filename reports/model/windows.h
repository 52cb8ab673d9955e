/* What only a Windows program does. Members are named, and may be NULL, as in docs/reports.md. */
#pragma once

#include "reports/model/processes.h"
#include "reports/support/table.h"

struct registry_change {
    const char *key, *name, *op, *value, *type, *error;
    const struct process *process;
    int64_t time, last_time, count, index;
};

/* A mutex, a window or a screenshot. */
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

struct windows {
    struct table services, tasks, mutexes, windows;
    GPtrArray *screenshots;
    GPtrArray *obstacles, *messages; /* texts: where Wine fell short, and what it said */
};
