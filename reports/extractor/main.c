/* The extractor: has Python run one plug-in on one file, in a jail that shows only libraries and the
 * plug-in's folder. */
#include <fcntl.h>
#include <sys/wait.h>

#include "common/embed.h"
#include "common/io.h"
#include "common/jail/filter.h"
#include "common/jail/jail.h"
#include "common/limits.h"
#include "reports/extractor/role.h"

extern const struct embedded runner_py;

/* The plug-in gets the file and the pipe, and no way to talk to the supervisor. */
static _Noreturn void become_python(char **argv, int answers)
{
    dup2(ROLE_FIRST_FD, STDIN_FILENO);
    dup2(answers, STDOUT_FILENO);
    close_range(ROLE_CONTROL_FD, ~0U, 0);
    execle(ROLE_PYTHON, ROLE_PYTHON, "-IB", "-X", "utf8", "-c", (const char *)runner_py.data, argv[1],
           argv[2], NULL, (char *[]){"HOME=/", NULL});
    _exit(127);
}

static bool run(char **argv, struct buffer *answer, struct error *error)
{
    int ends[2], status = -1;
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (pid < 0)
        return error_system(error, "cannot start Python");
    if (pid == 0)
        become_python(argv, ends[1]);
    close(ends[1]);
    if (!read_all(ends[0], LIMIT_CONFIG_BYTES, answer))
        return error_set(error, "its answer is longer than %lu MiB", LIMIT_CONFIG_BYTES / MIB);
    waitpid(pid, &status, 0);
    return status == 0 || error_set(error, "Python ended with status %d",
                                    WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

int main(int argc, char **argv)
{
    struct error error = {.message = "this program is started by detonator, not by hand"};
    struct buffer answer = {0};

    if (argc != 3 || !jail_enter(ROLE_EXTRACTOR, (struct root_file[]){{argv[1], -1}, {NULL, -1}}, &error) ||
        !filter_apply(role_describe(ROLE_EXTRACTOR), &error) || !run(argv, &answer, &error))
        return jail_fail(&error);
    jail_tell_stream(EXTRACTOR_ANSWER, answer.data, answer.length);
    jail_tell(MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
