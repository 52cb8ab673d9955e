/*
 * The tree of the sample's processes. A fork whose only purpose was an exec is no process of its own: what it
 * did before the exec, such as opening a redirection, is its parent's.
 */
#pragma once

#include "reports/model/causes.h"
#include "reports/model/programs.h"

/* Made from a status of wait. */
struct exit_status {
    bool has_ended;
    int64_t code;       /* 0 unless it exited */
    const char *signal; /* NULL unless one ended it */
};

/* There is one for each of the sample's instances. */
struct process {
    int64_t id; /* from 1; or 0 if the report does not list it */
    const struct process *parent;
    const char *cause, *user;
    const char *trigger; /* the file whose trigger started it, or NULL */
    const char *decoded; /* what the Base64 in a Windows command line stands for, or NULL */
    const char *phase; /* install, import or run; NULL unless the package driver started it or an ancestor */
    enum duty duty;
    int64_t pid, ppid, uid, time;
    struct program program;
    struct exit_status status;

    int64_t instance;
    struct process *origin;       /* the one that forked or became it */
    const struct process *listed; /* itself, or the ancestor that its acts are listed under */
    bool has_program, by_exec, replaced, has_children, daemon;
};

/* Stands in wherever no process is known, so that no pointer to one is NULL. Its id is 0. */
extern const struct process no_process;

/* Starts zeroed but for the arena of its causes. */
struct process_tree {
    struct causes causes;
    GPtrArray *all, *listed;
    GHashTable *by_instance, *users;
    size_t omitted;
};

/* Give it every event. One in which init acts for the sample is changed to be the sample's. */
void tree_take(struct process_tree *tree, struct event *event);
/* Then this chooses the `listed`. Their times count from `started`. */
void tree_finish(struct process_tree *tree, int64_t started);
/* After that: the process that an event is listed under, or NULL if it is not the sample's. */
const struct process *tree_find(const struct process_tree *tree, const struct event *event);
/* A negative status is that of one which has not ended. */
struct exit_status exit_status_of(struct arena *arena, int64_t wait_status);
