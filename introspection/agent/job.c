#include "introspection/agent/job.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/agent/groups.h"

struct identity {
    bool found;
    uid_t uid;
    gid_t groups[32]; /* the first is the primary one */
    size_t group_count;
};

void job_init(struct job *job)
{
    *job = (struct job){.file = -1, .input = -1, .streams = {{.fd = -1}, {.fd = -1}}, .wait_status = -1};
}

void job_clear(struct job *job)
{
    free(job->folder);
    strings_free(&job->files);
    strings_free(&job->arguments);
    strings_free(&job->variables);
    close_fd(&job->file);
    close_fd(&job->input);
    close_fd(&job->streams[0].fd);
    close_fd(&job->streams[1].fd);
    job_init(job);
}

static void note_failure(struct job *job)
{
    if (!job->start_error)
        job->start_error = errno;
}

static void add_text(struct strings *list, struct cursor text)
{
    strings_add(list, "%.*s", (int)text.left, (const char *)text.data);
}

static void make_folders_for(struct job *job, char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0755) == 0)
            strings_add(&job->files, "%s", path);
        *slash = '/';
    }
}

static void make_link(struct job *job, char *path, struct cursor target)
{
    char *text = xasprintf("%.*s", (int)target.left, (const char *)target.data);

    make_folders_for(job, path);
    if (symlink(text, path) == 0)
        strings_add(&job->files, "%s", path);
    free(text);
}

/* Each new name gets the owner of the folder above it. Returns the file, or -1. */
static int make_bait(char *path, mode_t mode)
{
    struct stat above = {0};
    int file = -1;

    for (char *end = path; end && *end;) {
        end = strchr(end + 1, '/');

        char *name = xasprintf("%.*s", end ? (int)(end - path) : INT_MAX, path);

        if (end ? mkdir(name, 0700) == 0
                : (file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) >= 0)
            (void)!lchown(name, above.st_uid, above.st_gid);
        stat(name, &above);
        free(name);
    }
    return file;
}

static void make_file(struct job *job, struct cursor payload)
{
    struct wire_file file = {0};

    cursor_copy(&payload, &file, sizeof file);
    close_fd(&job->file);

    char *path = xasprintf("%.*s", (int)payload.left, (const char *)payload.data);

    if (file.use == USE_LINK) {
        make_link(job, path, cursor_from(payload, strlen(path) + 1));
    } else if (file.use == USE_INPUT) {
        job->input = open(WIRE_JOB_FOLDER, O_RDWR | O_TMPFILE | O_CLOEXEC, file.mode);
        job->file = fcntl(job->input, F_DUPFD_CLOEXEC, 0);
    } else if (file.use == USE_BAIT) {
        job->file = make_bait(path, file.mode);
    } else if (file.use == USE_SYSTEM) {
        job->file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, file.mode);
    } else {
        make_folders_for(job, path);
        job->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.mode);
        if (job->file >= 0)
            strings_add(&job->files, "%s", path);
    }
    if (job->file < 0 && (file.use == USE_PROGRAM || file.use == USE_INPUT))
        note_failure(job);
    if (file.use == USE_PROGRAM && !job->folder)
        job->folder = xstrdup(dirname(path));
    free(path);
}

static void add_hole(struct job *job, struct cursor payload)
{
    off_t end = lseek(job->file, (off_t)cursor_little(payload, 0, sizeof(uint32_t)), SEEK_CUR);

    if (job->file >= 0 && ftruncate(job->file, end) < 0)
        note_failure(job);
}

void job_prepare(struct job *job, struct frame frame)
{
    if (frame.type == WIRE_FILE)
        make_file(job, frame.payload);
    else if (frame.type == WIRE_ARGUMENT)
        add_text(&job->arguments, frame.payload);
    else if (frame.type == WIRE_VARIABLE)
        add_text(&job->variables, frame.payload);
    else if (frame.type == WIRE_ZEROS)
        add_hole(job, frame.payload);
    else if (job->file >= 0 && !write_all(job->file, frame.payload.data, frame.payload.left))
        note_failure(job);
}

/* A static program has no name service, so this reads the files itself. `outbox` may be NULL. */
static struct identity look_up_user(const char *name, struct outbox *outbox)
{
    struct identity identity = {0};
    FILE *users = fopen("/etc/passwd", "re"), *groups = fopen("/etc/group", "re");

    for (const struct passwd *user; users && (user = fgetpwent(users));) {
        if (outbox)
            outbox_report(outbox, (struct wire_event){.kind = KIND_USER, .numbers = {user->pw_uid}},
                          user->pw_name, strnlen(user->pw_name, 256));
        if (strcmp(user->pw_name, name) == 0)
            identity = (struct identity){true, user->pw_uid, {user->pw_gid}, 1};
    }
    for (const struct group *group; groups && (group = fgetgrent(groups));)
        for (char **member = group->gr_mem; *member; member++)
            if (strcmp(*member, name) == 0 && identity.group_count < COUNT_OF(identity.groups))
                identity.groups[identity.group_count++] = group->gr_gid;
    if (users)
        fclose(users);
    if (groups)
        fclose(groups);
    return identity;
}

/*
 * The job keeps none of the agent's standing. Its scheduling class was reset by the fork. The C library's own
 * calls for identity would look for the agent's other thread.
 */
static bool take_place(const struct job *job, const struct identity *identity, const int fds[3])
{
    setsid();
    write_setting("/proc/self/oom_score_adj", "0");
    /* Where Wine's own code has one address in every process, the emulator translates it once. */
    if (text_is(job->arguments.items[0], WINDOWS_LOADER))
        personality(ADDR_NO_RANDOMIZE);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 524288}); /* as systemd gives a login */
    return dup2(fds[0], 0) >= 0 && dup2(fds[1], 1) >= 0 && dup2(fds[2], 2) >= 0 &&
           chdir(job->folder ? job->folder : "/") == 0 &&
           syscall(SYS_setgroups, identity->group_count, identity->groups) == 0 &&
           syscall(SYS_setgid, identity->groups[0]) == 0 && syscall(SYS_setuid, identity->uid) == 0;
}

static _Noreturn void become_job(const struct job *job, const struct identity *identity, const int fds[3],
                                 int failure_pipe)
{
    if (take_place(job, identity, fds))
        execve(job->arguments.items[0], job->arguments.items, job->variables.items);

    int cause = errno;

    write_all(failure_pipe, &cause, sizeof cause);
    _exit(127);
}

/* The pipes are the user's, or the program could not reopen them as /dev/stdout. */
static int open_stream(struct job_stream *stream, const struct identity *identity)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    stream->fd = ends[0];
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    (void)!fchown(ends[1], identity->uid, identity->groups[0]);
    return ends[1];
}

static void launch(struct job *job, const struct identity *identity)
{
    int failure[2] = {-1, -1};

    if (job->input < 0)
        job->input = open("/dev/null", O_RDONLY | O_CLOEXEC);

    int fds[] = {dup(job->input), open_stream(&job->streams[0], identity),
                 open_stream(&job->streams[1], identity)};

    fcntl(fds[0], F_SETFD, FD_CLOEXEC);
    lseek(fds[0], 0, SEEK_SET);
    job->pid = pipe2(failure, O_CLOEXEC) == 0 ? groups_fork() : -1;
    if (job->pid == 0)
        become_job(job, identity, fds, failure[1]);
    if (job->pid < 0)
        note_failure(job);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        close_fd(&fds[i]);
    close_fd(&failure[1]);
    if (job->pid > 0 && read(failure[0], &job->start_error, sizeof job->start_error) > 0)
        waitpid(job->pid, NULL, 0);
    close_fd(&failure[0]);
}

void job_start(struct job *job, struct cursor user, struct outbox *outbox)
{
    char *name = xasprintf("%.*s", (int)user.left, (const char *)user.data);
    struct identity identity = look_up_user(name, outbox);

    free(name);
    errno = EINVAL;
    if (!identity.found || !job->arguments.count)
        note_failure(job);
    for (size_t i = 0; i < job->files.count; i++)
        if (lchown(job->files.items[i], identity.uid, identity.groups[0]) < 0)
            note_failure(job);
    if (!job->start_error)
        launch(job, &identity);
}

/* It is never waited for. There are few, and the guest does not outlast the run. Clears the job. */
static void launch_aside(struct job *job, const char *user, const char *errors_path)
{
    struct identity identity = look_up_user(user, NULL);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC), errors = open(errors_path, O_RDWR | O_CLOEXEC);

    if (groups_fork() == 0)
        identity.found ? become_job(job, &identity, (int[]){nothing, nothing, errors}, -1) : _exit(127);
    close_fd(&nothing);
    close_fd(&errors);
    job_clear(job);
}

pid_t job_start_attached(const struct job *job, const char *user, const int fds[3],
                         int (*errand)(char **arguments))
{
    struct identity identity = look_up_user(user, NULL);

    if (!identity.found) {
        errno = ESRCH;
        return -1;
    }
    for (int i = 0; i < 3; i++)
        (void)!fchown(fds[i], identity.uid, identity.groups[0]);

    pid_t pid = groups_fork();

    if (pid != 0)
        return pid;
    environ = job->variables.items;
    _exit(take_place(job, &identity, fds) && close_range(STDERR_FILENO + 1, ~0U, 0) == 0
              ? errand(job->arguments.items)
              : 127);
}

void job_start_aside(const char *user, char *const *command)
{
    struct job job;

    job_init(&job);
    job.folder = xasprintf("%s/%s", strcmp(user, "root") != 0 ? "/home" : "", user);
    for (; *command; command++)
        strings_add(&job.arguments, "%s", *command);
    strings_add(&job.variables, "HOME=%s", job.folder);
    strings_add(&job.variables, "USER=%s", user);
    strings_add(&job.variables, "LOGNAME=%s", user);
    strings_add(&job.variables, "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    launch_aside(&job, user, "/dev/null");
}

void job_start_windows_aside(const struct job *like, const char *command)
{
    struct job job;

    job_init(&job);
    job.folder = xstrdup(WINDOWS_DRIVE "/windows/system32");
    strings_add(&job.arguments, WINDOWS_LOADER);
    strings_add(&job.arguments, WINDOWS_LAUNCHER);
    strings_add(&job.variables, WINDOWS_COMMAND "=%s", command);
    for (size_t i = 0; i < like->variables.count; i++)
        if (!text_starts_with(like->variables.items[i], WINDOWS_COMMAND "="))
            strings_add(&job.variables, "%s", like->variables.items[i]);
    launch_aside(&job, WINDOWS_USER, "/dev/zero"); /* Wine traces nothing if it is /dev/null */
}

/* Output past the limit is still read, so that the program is never held up. */
static void collect_stream(struct job_stream *stream, uint32_t number, struct outbox *outbox)
{
    char block[32768];
    ssize_t count = -1;

    while (stream->fd >= 0 && (count = read(stream->fd, block, sizeof block)) > 0) {
        size_t room = LIMIT_OUTPUT_BYTES - stream->sent;
        bool cut = (size_t)count > room;

        if (stream->sent > LIMIT_OUTPUT_BYTES)
            continue;
        outbox_report(
            outbox,
            (struct wire_event){.kind = KIND_OUTPUT, .flags = cut ? FLAG_CUT : 0, .numbers = {number}}, block,
            cut ? room : (size_t)count);
        stream->sent += (size_t)count;
    }
    if (count == 0)
        close_fd(&stream->fd);
}

/* The hooks see a process end a moment before it can be waited for. */
void job_collect(struct job *job, struct outbox *outbox, bool all_ended)
{
    collect_stream(&job->streams[0], STDOUT_FILENO, outbox);
    collect_stream(&job->streams[1], STDERR_FILENO, outbox);
    if (job->pid > 0 && waitpid(job->pid, &job->wait_status, all_ended ? 0 : WNOHANG) != 0)
        job->pid = 0;
}
