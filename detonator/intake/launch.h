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

/* What the choice of an image has been left at. */
enum setting {
    SETTING_SERVER,    /* the type chooses, and there is no image for developers */
    SETTING_DEVELOPER, /* there is one */
    SETTING_WINDOWS,   /* these two: the analyst chose such an image */
    SETTING_OTHER,
};

struct candidate {
    struct cursor file;
    const char *mime_type; /* libmagic's */
    const char *name;
    const char *export;  /* the function of a library that is asked for, or "" */
    size_t guess;        /* how many of the guesses at a script's language have failed */
    const char *package; /* the kind that the unpacker took it for; may be NULL */
    enum setting setting;
    bool has_command; /* the analyst gave one */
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
    bool has_driver;      /* the package driver starts it */
    struct strings notes; /* a sentence for each thing that was adapted */
};

/* Any plain text is planned as a shell script, but with no promise. */
void launch_plan(const struct candidate *candidate, struct launch *launch);
void launch_free(struct launch *launch);
