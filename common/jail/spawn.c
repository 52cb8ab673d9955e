#include "common/jail/spawn.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/cgroups.h"
#include "common/layout.h"
#include "common/limits.h"
#include "common/memory.h"
#include "common/text.h"

#define OUTPUT_BYTES MIB

struct role {
    const struct role_description *description;
    struct share share;
    size_t address_space;
    struct cgroup cgroup;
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

/* Threads are counted in each user namespace, so the limit is the role's own. A lower one is kept. */
static bool limit_resources(const struct role *role)
{
    struct share share = role->share;
    const struct {
        int resource;
        rlim_t most;
    } limits[] = {
        {RLIMIT_AS, role->address_space},
        {RLIMIT_NPROC, share.threads},
        {RLIMIT_STACK, 8 * MIB},
        {RLIMIT_NOFILE, role->description->descriptors ?: 256},
        {RLIMIT_FSIZE, role->description->has_large_file ? LIMIT_SCRATCH_BYTES : LIMIT_RULE_CACHE_BYTES},
        {RLIMIT_CORE, 0}};

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit limit = {0};
        bool known = getrlimit(limits[i].resource, &limit) == 0;

        limit.rlim_cur = limit.rlim_max = limits[i].most < limit.rlim_max ? limits[i].most : limit.rlim_max;
        if (!known || setrlimit(limits[i].resource, &limit) < 0)
            return false;
    }
    return true;
}

static _Noreturn void become_role(const struct role *role, int program, char **command, int *fds, int count)
{
    const char *step = "start";
    char go;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    fds[count] = program;
    /* The read ends early if the supervisor died before the signal was armed. */
    if (arrange_descriptors(fds, count + 1) && read(ROLE_CONTROL_FD, &go, 1) == 1) {
        fcntl(count, F_SETFD, FD_CLOEXEC);
        if (limit_resources(role))
            fexecve(count, command, (char *[]){NULL});
        else
            step = "limit the resources of";
    }
    dprintf(STDERR_FILENO, "cannot %s %s: %s\n", step, command[0], strerror(errno));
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

/* It is sealed at its size, so that a role cannot fill the memory through it. */
static int make_output(void)
{
    int fd = memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd >= 0 && (ftruncate(fd, OUTPUT_BYTES) < 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_GROW) < 0))
        close_fd(&fd);
    return fd;
}

/* Some containers forbid clone3, so it is used only for what clone cannot do. */
static pid_t clone_into(const struct cgroup *cgroup)
{
    struct clone_args arguments = {
        .flags = ROLE_NAMESPACES | CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = (uint64_t)cgroup->fd};

    return (pid_t)(cgroup->path ? syscall(SYS_clone3, &arguments, sizeof arguments)
                                : syscall(SYS_clone, ROLE_NAMESPACES | SIGCHLD, 0, 0, 0, 0));
}

static bool clone_role(struct role *role, char **command, const int *fds, size_t count, struct error *error)
{
    int pair[2] = {-1, -1}, all[ROLE_FIRST_FD + ROLE_MAX_FDS + 1];
    int program = open(command[0], O_PATH | O_CLOEXEC);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    role->output = make_output();
    if (program < 0 || nothing < 0 || role->output < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0) {
        error_system(error, "cannot start %s", command[0]);
    } else {
        memcpy(all, (int[]){nothing, role->output, role->output, pair[1]}, ROLE_FIRST_FD * sizeof(int));
        for (size_t i = 0; i < count; i++)
            all[ROLE_FIRST_FD + i] = fds[i];
        role->pid = clone_into(&role->cgroup);
        if (role->pid == 0)
            become_role(role, program, command, all, ROLE_FIRST_FD + (int)count);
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
    return role_spawn_with_memory(id, (struct more_memory){0}, arguments, fds, fd_count, error);
}

static bool may_map(size_t bytes, struct error *error)
{
    struct rlimit data, all;

    if (getrlimit(RLIMIT_DATA, &data) == 0 && getrlimit(RLIMIT_AS, &all) == 0 &&
        (data.rlim_cur < bytes || all.rlim_max < bytes))
        return error_set(error,
                         "the guest's %zu MiB of memory is more than `ulimit -d` or `ulimit -v` allows; "
                         "lift that limit, or give a smaller --memory",
                         bytes / MIB);
    return true;
}

struct role *role_spawn_with_memory(enum role_id id, struct more_memory more, char *const *arguments,
                                    const int *fds, size_t fd_count, struct error *error)
{
    if (!may_map(more.mapped, error))
        return NULL;

    struct role *role = xcalloc(1, sizeof *role);
    struct strings command = {0};

    assert(fd_count <= ROLE_MAX_FDS);
    role->description = role_describe(id);
    role->share = role->description->share;
    role->address_space = role->share.memory_bytes + more.mapped;
    role->share.memory_bytes += more.touched;
    role->message.fd = role->control = role->output = -1;

    char *path = layout_program(role->description->program);

    strings_add(&command, "%s", path);
    for (size_t i = 0; arguments && arguments[i]; i++)
        strings_add(&command, "%s", arguments[i]);
    if (!cgroup_make(&role->cgroup, role->share, error) ||
        !clone_role(role, command.items, fds, fd_count, error) || !release_child(role, error)) {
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
    cgroup_remove(&role->cgroup);
    close_fd(&role->message.fd);
    close_fd(&role->control);
    close_fd(&role->output);
    free(role);
}

int role_fd(const struct role *role)
{
    return role->control;
}

bool role_is_lost(const struct role *role)
{
    return role && poll(&(struct pollfd){role->control, 0, 0}, 1, 0) != 0;
}

pid_t role_pid(const struct role *role)
{
    return role->pid;
}

static void explain_death(struct role *role, struct error *error)
{
    int status = kill_and_reap(role);
    char output[2048] = "";
    off_t end = lseek(role->output, 0, SEEK_CUR), kept = sizeof output - 1;

    if (pread(role->output, output, (size_t)kept, end > kept ? end - kept : 0) < 0)
        output[0] = '\0';

    char *line = text_last_line(output);
    const char *title = role->description->title, *colon = *line ? ": " : "";

    if ((WIFEXITED(status) && WEXITSTATUS(status) == MEMORY_EXIT_STATUS) ||
        cgroup_ran_out_of_memory(&role->cgroup))
        error_set(error, "%s ran out of memory, of which it may have %lu MiB", title,
                  role->share.memory_bytes / MIB);
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS)
        error_set(error, "%s was ended for a system call that its jail forbids", title);
    else if (WIFSIGNALED(status))
        error_set(error, "%s died (%s)%s%s", title, strsignal(WTERMSIG(status)), colon, line);
    else
        error_set(error, "%s ended with status %d%s%s", title, WEXITSTATUS(status), colon, line);
    free(line);
}

/* A role that has gone is no failure to send: role_receive has its last words. */
static bool check_sent(struct role *role, bool sent, struct error *error)
{
    return sent || message_peer_has_gone() ||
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

/* A role has a message of its own for a refusal, so this is the only code that it may claim. */
static enum error_code code_of(const struct message *failure)
{
    return failure->length && failure->data[failure->length - 1] == ERROR_FIREWALL ? ERROR_FIREWALL
                                                                                   : ERROR_FAILED;
}

struct message *role_receive(struct role *role, int64_t deadline, struct error *error)
{
    struct pollfd waiting = {role->control, POLLIN, 0};

    close_fd(&role->message.fd);
    if (clock_steady() > deadline ||
        TEMP_FAILURE_RETRY(poll(&waiting, 1, clock_milliseconds_until(deadline))) <= 0)
        role_hung(role, error);
    else if (!message_receive(role->control, &role->message, true, 0))
        errno == EPIPE ? explain_death(role, error) : (void)role_misbehaved(role, error);
    else if (role->message.type == MESSAGE_FAILED)
        error_with_code(error, code_of(&role->message), "%s failed: %s", role->description->title,
                        role->message.data);
    else
        return &role->message;
    return NULL;
}

bool role_collect(struct role *role, uint32_t type, size_t most, int seconds, struct buffer *answer,
                  struct error *error)
{
    int64_t deadline = clock_steady() + seconds * SECOND;

    for (const struct message *message; (message = role_receive(role, deadline, error));) {
        if (message->type == MESSAGE_DONE)
            return true;
        if (message->type != type || answer->length + message->length > most)
            return role_misbehaved(role, error);
        buffer_add(answer, message->data, message->length);
    }
    return clock_steady() >= deadline && error_set(error, "it was stopped after %d s", seconds);
}

int64_t role_answer_deadline(void)
{
    return clock_steady() + LIMIT_ROLE_SECONDS * SECOND;
}

bool role_misbehaved(const struct role *role, struct error *error)
{
    return error_set(error, "%s sent a message that makes no sense", role->description->title);
}

bool role_hung(const struct role *role, struct error *error)
{
    return error_set(error, "%s did not answer in time", role->description->title);
}
