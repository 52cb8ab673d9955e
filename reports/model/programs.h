/* What an exec says about the code that runs. */
#pragma once

#include "reports/evidence/event.h"

struct program {
    const char *exe, *invoked, *cwd;
    GPtrArray *argv;
    bool script, memfd, deleted, input_socket, input_pipe;
    const char *command_line; /* NULL unless it is a Windows program */
    const char *emulator;     /* NULL unless it is for another processor */

    const char *command; /* the command line, or else the arguments with spaces between */
    const char *file; /* whose code it runs: a script, even one that was named to its interpreter, or `exe` */
    bool is_interpreter;
    bool runs_piped_code; /* it is an interpreter that takes its program from a pipe */
};

struct program program_of_exec(struct arena *arena, const struct event *exec);
