/* What kind of file this is, and how the guest is to start it. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

/* Of an archive's members, the higher ones are run first. */
enum promise {
    PROMISE_NONE,
    PROMISE_FOREIGN,
    PROMISE_LIBRARY,
    PROMISE_PROGRAM
};

/* Starts zeroed. */
struct launch {
    enum promise promise;
    struct buffer content;        /* what to run in the file's place; empty if nothing was changed */
    struct strings before, after; /* the words around the file's path, if another program is to start it */
    bool needs_root, needs_plain_name;
    struct strings notes; /* a sentence for each thing that was adapted */
};

/* `mime_type` is libmagic's. Any plain text is planned as a shell script, but with no promise. */
void launch_plan(struct cursor file, const char *mime_type, struct launch *launch);
void launch_free(struct launch *launch);

/* Whether the file is an archive, a compressed file or a mail. */
bool launch_is_container(struct cursor file, const char *mime_type);
bool launch_is_mail(struct cursor file, const char *mime_type);
