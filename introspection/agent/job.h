/* The program that the host asks the agent to run, with its files. */
#pragma once

#include <sys/types.h>

#include "common/memory.h"
#include "introspection/outbox.h"

struct job_stream {
    int fd;
    size_t sent;
};

struct job {
    struct strings files, arguments, variables;
    char *folder; /* where it starts */
    int file;     /* the one being received */
    int input;    /* the program's standard input */
    struct job_stream streams[2];
    pid_t pid;
    int start_error; /* an errno; the first failure to prepare the job is kept until it is started */
    int wait_status;
};

void job_init(struct job *job);
void job_clear(struct job *job);
/* Takes a WIRE_FILE, WIRE_DATA, WIRE_ARGUMENT or WIRE_VARIABLE. */
void job_prepare(struct job *job, struct frame frame);
/* Returns once the program is running or `start_error` is set. Reports the guest's users on the way. */
void job_start(struct job *job, struct cursor user, struct outbox *outbox);
/* Has a child do an errand with the job's arguments, folder and variables. Fails with errno. */
pid_t job_start_attached(const struct job *job, const char *user, const int fds[3],
                         int (*errand)(char **arguments));
/* Starts another program, in its user's home folder, with no input or output. */
void job_start_aside(const char *user, char *const *command);

/* Has Wine start a Windows command, with the job's variables, and no input or output. */
void job_start_windows_aside(const struct job *like, const char *command);
/* Reports what the program has printed, and notes whether it has ended. */
void job_collect(struct job *job, struct outbox *outbox, bool all_ended);
