/* What the package driver did with the sample, and what that depends on. */
#pragma once

#include "reports/model/processes.h"
#include "reports/support/table.h"

struct package_step {
    const char *phase, *title;
    const struct process *process;
};

struct dependency {
    const char *name, *version, *source;
};

/* One that was sent to a PHP script, with a marker in `parameters`. */
struct web_request {
    const char *marker, *parameters, *fixed;
    const char *reached; /* "shell", "eval" or NULL */
    const struct process *process;
    int64_t time;
};

/* Something of the sample's that the driver could not run. */
struct gap {
    const char *cause, *text, *advice; /* the first is "" unless the run was cut short by it */
};

struct package {
    const char *kind; /* NULL unless the driver ran */
    const char *name, *version;
    GPtrArray *steps, *requests, *gaps;
    GPtrArray *folders;  /* patterns for those that it is installed in */
    GPtrArray *programs; /* the paths in it of files that only a system can run */
    struct table dependencies;
};

/* Whether the path is in a folder that fits one of the patterns. */
bool folders_hold(const GPtrArray *patterns, const char *path);
