#include "common/jail/spawn.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/layout.h"
#include "common/limits.h"
#include "common/memory.h"
#include "common/text.h"

#define NAMESPACES (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWNET)

struct role {
    const struct role_description *description;
    pid_t pid;
    int control;
    int output; /* what it printed: a role never gets the terminal */
    struct message message;
};

/* Puts fds[i] at descriptor i and closes the rest. */
static bool arrange_descriptors(int *fds, int count)
{
    for (int i = 0; i < count; i++) {
        fds[i] = fcntl(fds[i], F_DUPFD, count);
        if (fds[i] < 0)
            return false;
    }
    for (int i = 0; i < count; i++)
        if (dup2(fds[i], i) < 0)
            return false;
    return close_range((unsigned)count, ~0U, 0) == 0;
}

static _Noreturn void become_role(int program, char **command, int *fds, int count)
{
    char go;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    fds[count] = program;
    /* The read ends early if the supervisor died before the signal was armed. */
    if (arrange_descriptors(fds, count + 1) && read(ROLE_CONTROL_FD, &go, 1) == 1) {
        fcntl(count, F_SETFD, FD_CLOEXEC);
        fexecve(count, command, (char *[]){NULL});
    }
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", command[0], strerror(errno));
    _exit(127);
}

static bool write_proc(pid_t pid, const char *name, const char *text, struct error *error)
{
    char *path = xasprintf("/proc/%d/%s", pid, name);
    bool ok = write_setting(path, text) || error_system(error, "cannot set up a user namespace (%s)", name);

    free(path);
    return ok;
}

/* Root also maps nobody, for the role to become. An ordinary user can map only itself. */
static bool map_identity(pid_t pid, const char *name, unsigned own, struct error *error)
{
    char *map = geteuid() == 0 ? xasprintf("0 %u 1\n%d %d 1\n", own, ROLE_NOBODY, ROLE_NOBODY)
                               : xasprintf("0 %u 1\n", own);
    bool ok = write_proc(pid, name, map, error);

    free(map);
    return ok;
}

static bool release_child(struct role *role, struct error *error)
{
    return (geteuid() == 0 || write_proc(role->pid, "setgroups", "deny", error)) &&
           map_identity(role->pid, "uid_map", geteuid(), error) &&
           map_identity(role->pid, "gid_map", getegid(), error) &&
           (send(role->control, "", 1, MSG_NOSIGNAL) == 1 ||
            error_system(error, "cannot start %s", role->description->title));
}

static bool clone_role(struct role *role, char **command, const int *fds, size_t count, struct error *error)
{
    int pair[2] = {-1, -1}, all[ROLE_FIRST_FD + ROLE_MAX_FDS + 1];
    int program = open(command[0], O_PATH | O_CLOEXEC);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    role->output = memfd_create("output", MFD_CLOEXEC);
    if (program < 0 || nothing < 0 || role->output < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0) {
        error_system(error, "cannot start %s", command[0]);
    } else {
        memcpy(all, (int[]){nothing, role->output, role->output, pair[1]}, ROLE_FIRST_FD * sizeof(int));
        for (size_t i = 0; i < count; i++)
            all[ROLE_FIRST_FD + i] = fds[i];
        role->pid = (pid_t)syscall(SYS_clone, NAMESPACES | SIGCHLD, 0, 0, 0, 0);
        if (role->pid == 0)
            become_role(program, command, all, ROLE_FIRST_FD + (int)count);
        if (role->pid < 0)
            error_system(error, "cannot make namespaces for %s", role->description->title);
    }
    role->control = pair[0];
    close_fd(&pair[1]);
    close_fd(&nothing);
    close_fd(&program);
    return role->pid > 0;
}

struct role *role_spawn(enum role_id id, char *const *arguments, const int *fds, size_t fd_count,
                        struct error *error)
{
    struct role *role = xcalloc(1, sizeof *role);
    struct strings command = {0};

    assert(fd_count <= ROLE_MAX_FDS);
    role->description = role_describe(id);
    role->message.fd = -1;

    char *path = layout_program(role->description->program);

    strings_add(&command, "%s", path);
    for (size_t i = 0; arguments && arguments[i]; i++)
        strings_add(&command, "%s", arguments[i]);
    if (!clone_role(role, command.items, fds, fd_count, error) || !release_child(role, error)) {
        role_end(role);
        role = NULL;
    } else {
        fcntl(role->control, F_SETFL, O_NONBLOCK);
    }
    strings_free(&command);
    free(path);
    return role;
}

static int kill_and_reap(struct role *role)
{
    int status = 0;

    if (role->pid > 0) {
        kill(role->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(role->pid, &status, 0));
    }
    role->pid = 0;
    return status;
}

void role_end(struct role *role)
{
    if (!role)
        return;
    kill_and_reap(role);
    close_fd(&role->message.fd);
    close_fd(&role->control);
    close_fd(&role->output);
    free(role);
}

int role_fd(const struct role *role)
{
    return role->control;
}

static void explain_death(struct role *role, struct error *error)
{
    int status = kill_and_reap(role);
    char output[2048] = "";
    off_t end = lseek(role->output, 0, SEEK_END), kept = sizeof output - 1;

    if (pread(role->output, output, (size_t)kept, end > kept ? end - kept : 0) < 0)
        output[0] = '\0';

    char *line = text_last_line(output);
    const char *title = role->description->title, *colon = *line ? ": " : "";

    if (WIFSIGNALED(status))
        error_set(error, "%s died (%s)%s%s", title, strsignal(WTERMSIG(status)), colon, line);
    else
        error_set(error, "%s ended with status %d%s%s", title, WEXITSTATUS(status), colon, line);
    free(line);
}

/* A role that has gone is no failure to send: role_receive has its last words. */
static bool check_sent(struct role *role, bool sent, struct error *error)
{
    return sent || errno == EPIPE || errno == ECONNRESET ||
           error_system(error, "cannot reach %s", role->description->title);
}

bool role_send(struct role *role, uint32_t type, const void *data, size_t length, struct error *error)
{
    return check_sent(role, message_send(role->control, type, data, length), error);
}

bool role_send_fd(struct role *role, uint32_t type, int fd, struct error *error)
{
    return check_sent(role, message_send_fd(role->control, type, fd), error);
}

struct message *role_receive(struct role *role, int64_t deadline, struct error *error)
{
    struct pollfd waiting = {role->control, POLLIN, 0};

    close_fd(&role->message.fd);
    if (clock_steady() > deadline ||
        TEMP_FAILURE_RETRY(poll(&waiting, 1, clock_milliseconds_until(deadline))) <= 0)
        error_set(error, "%s did not answer in time", role->description->title);
    else if (!message_receive(role->control, &role->message, true, 0))
        errno == EPIPE ? explain_death(role, error) : (void)role_misbehaved(role, error);
    else if (role->message.type == MESSAGE_FAILED)
        error_set(error, "%s failed: %s", role->description->title, role->message.data);
    else
        return &role->message;
    return NULL;
}

int64_t role_answer_deadline(void)
{
    return clock_steady() + LIMIT_ROLE_SECONDS * SECOND;
}

bool role_misbehaved(const struct role *role, struct error *error)
{
    return error_set(error, "%s sent a message that makes no sense", role->description->title);
}
