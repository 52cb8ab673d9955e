/* What kind of file this is, and how the guest is to start it. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"
#include "common/platform.h"

/* Of an archive's members, the higher ones are run first. */
enum promise {
    PROMISE_NONE,
    PROMISE_TEXT, /* that reads like a script */
    PROMISE_FOREIGN,
    PROMISE_LIBRARY,
    PROMISE_PROGRAM
};

#define LAUNCH_SHELL "/bin/bash"
#define LAUNCH_PATH_MARK "\1"

struct candidate {
    struct cursor file;
    const char *mime_type; /* libmagic's */
    const char *name;
    const char *export; /* the function of a DLL that is asked for, or "" */
    size_t guess;       /* how many of the guesses at a script's language have failed */
};

/* Starts zeroed. */
struct launch {
    enum promise promise;
    struct buffer content;        /* what to run in the file's place; empty if nothing was changed */
    struct strings before, after; /* the words around the file's path, if another program is to start it */
    enum platform platform;
    char *obstacle;     /* why it cannot run, or NULL */
    char *command;      /* for Windows: the command line, with the mark where the file's path goes */
    const char *suffix; /* and what its name must gain, or NULL */
    bool needs_root, needs_plain_name, has_next_guess;
    struct strings notes; /* a sentence for each thing that was adapted */
};

/* Any plain text is planned as a shell script, but with no promise. */
void launch_plan(const struct candidate *candidate, struct launch *launch);
void launch_free(struct launch *launch);
