#include "images/script.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "common/layout.h"
#include "common/limits.h"
#include "common/text.h"

#define PROGRESS_FD 3

static _Noreturn void become_script(char **command, int log, int progress)
{
    int moved = fcntl(progress, F_DUPFD_CLOEXEC, PROGRESS_FD + 1);

    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 && dup2(moved, PROGRESS_FD) >= 0)
        execv(command[0], command);
    perror(command[0]);
    _exit(127);
}

/* Takes over the descriptor. */
static void relay_progress(int fd, const struct progress *progress)
{
    FILE *lines = fdopen(fd, "r");
    char line[512];

    if (!lines)
        abort();
    while (fgets(line, sizeof line, lines))
        progress_say(progress, "%.*s", (int)strcspn(line, "\n"), line);
    fclose(lines);
}

static bool explain_failure(const char *log_path, struct error *error)
{
    struct buffer log = {0};

    read_file(AT_FDCWD, log_path, 64 * MIB, &log, error);

    char *line = text_last_line(buffer_text(&log));

    error_set(error, "%s (the whole log is %s)", line, log_path);
    free(line);
    buffer_free(&log);
    return false;
}

static bool run_command(char **command, const char *log_path, const struct progress *progress,
                        struct error *error)
{
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644), ends[2], status = -1;

    if (log < 0 || pipe2(ends, O_CLOEXEC) < 0) {
        close_fd(&log);
        return error_system(error, "cannot write %s", log_path);
    }

    pid_t pid = fork();

    if (pid == 0)
        become_script(command, log, ends[1]);
    if (pid < 0)
        error_system(error, "cannot start %s", command[1]);
    close(log);
    close(ends[1]);
    relay_progress(ends[0], progress);
    if (pid < 0)
        return false;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status == 0 || explain_failure(log_path, error);
}

bool script_run(const char *name, const char *const *arguments, const char *log_path,
                const struct progress *progress, struct error *error)
{
    char *folder = layout_data("scripts");
    struct strings command = {0};

    strings_add(&command, "/bin/bash");
    strings_add(&command, "%s/%s", folder, name);
    while (*arguments)
        strings_add(&command, "%s", *arguments++);

    bool ok = run_command(command.items, log_path, progress, error);

    strings_free(&command);
    free(folder);
    return ok;
}
