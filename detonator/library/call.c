/* Starts the program, and gathers what it says. This uses nothing of the rest, which ends when memory is
 * short. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "detonator/library/detonator.h"
#include "detonator/library/result.h"

#define MOST_BYTES (512UL << 20)
#define BLOCK_BYTES 65536
#define STREAMS (CALL_RESULT_FD + 1)

struct detonator {
    char *program;
    char *home; /* as a variable, or NULL */
};

struct bytes {
    char *data;
    size_t length, capacity;
};

struct detonator_result {
    struct call_result said;
    struct bytes streams[STREAMS];
};

struct call {
    struct pollfd fds[STREAMS];
    const char *input;
    size_t input_left;
    struct detonator_result *result;
};

/* The library lies in PREFIX/lib, or in a folder below that. */
static char *find_program(void)
{
    static const char *const places[] = {"/../bin/detonator", "/../../bin/detonator"};
    Dl_info self;
    char *library = dladdr(places, &self) ? realpath(self.dli_fname, NULL) : NULL;
    const char *folder = library ? dirname(library) : "/usr/lib";
    char *program = NULL;

    for (size_t i = 0; !program && i < sizeof places / sizeof *places; i++) {
        char *path;

        if (asprintf(&path, "%s%s", folder, places[i]) >= 0) {
            program = realpath(path, NULL);
            free(path);
        }
    }
    free(library);
    return program ?: strdup("/usr/bin/detonator");
}

struct detonator *detonator_open(const char *home, const char *program)
{
    struct detonator *detonator = calloc(1, sizeof *detonator);

    if (!detonator)
        return NULL;
    detonator->program = program ? strdup(program) : find_program();
    if (home && asprintf(&detonator->home, "DETONATOR_HOME=%s", home) < 0)
        detonator->home = NULL;
    if (detonator->program && (!home || detonator->home))
        return detonator;
    detonator_close(detonator);
    return NULL;
}

void detonator_close(struct detonator *detonator)
{
    if (!detonator)
        return;
    free(detonator->home);
    free(detonator->program);
    free(detonator);
}

/* A new list with `first` and, unless it is NULL, `second` before the rest. */
static char **prepend(const char *first, const char *second, const char *const *rest)
{
    size_t count = 0;

    while (rest && rest[count])
        count++;

    const char **list = calloc(count + 3, sizeof *list);

    if (list) {
        list[0] = first;
        list[1] = second;
        for (size_t i = 0; i < count; i++)
            list[(second ? 2 : 1) + i] = rest[i];
    }
    return (char **)list;
}

/* Returns an errno. Of two variables with one name, the first counts. */
static int spawn(const struct detonator *detonator, const char *const *words, const int *theirs, pid_t *pid)
{
    char **command = prepend(detonator->program, NULL, words);
    char **variables = prepend(CALL_VARIABLE "=1", detonator->home, (const char *const *)environ);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int failure = command && variables ? 0 : ENOMEM;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    for (int i = 0; i < STREAMS; i++)
        failure = failure ?: posix_spawn_file_actions_adddup2(&actions, theirs[i], i);
    failure = failure ?: posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS);
    failure = failure ?: posix_spawn(pid, detonator->program, &actions, &attributes, command, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(variables);
    free(command);
    return failure;
}

static void shut(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* They are sockets, since a write to a pipe can raise SIGPIPE. The child's ends lie above where they are put.
 */
static int start(const struct detonator *detonator, const char *const *words, struct call *call, pid_t *pid)
{
    int theirs[STREAMS], failure = 0;

    for (int i = 0; i < STREAMS; i++) {
        int pair[2] = {-1, -1};

        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair);
        call->fds[i] = (struct pollfd){pair[0], i ? POLLIN : POLLOUT, 0};
        theirs[i] = pair[1] < 0 ? -1 : fcntl(pair[1], F_DUPFD_CLOEXEC, STREAMS);
        failure = theirs[i] < 0 ? errno : failure;
        shut(&pair[1]);
    }
    failure = failure ?: spawn(detonator, words, theirs, pid);
    for (int i = 0; i < STREAMS; i++)
        shut(&theirs[i]);
    return failure;
}

static void give_input(struct call *call)
{
    ssize_t count = call->input_left
                        ? send(call->fds[0].fd, call->input, call->input_left, MSG_NOSIGNAL | MSG_DONTWAIT)
                        : 0;

    if (count > 0) {
        call->input += count;
        call->input_left -= (size_t)count;
    } else if (!count || (errno != EAGAIN && errno != EINTR)) {
        shut(&call->fds[0].fd);
    }
}

/* Returns why it cannot go on, or NULL. */
static const char *take_output(struct pollfd *from, struct bytes *to)
{
    if (to->length > MOST_BYTES)
        return "there was too much output";
    if (to->capacity - to->length <= BLOCK_BYTES) {
        char *larger = realloc(to->data, 2 * (to->capacity + BLOCK_BYTES));

        if (!larger)
            return "out of memory";
        to->data = larger;
        to->capacity = 2 * (to->capacity + BLOCK_BYTES);
    }

    ssize_t count = recv(from->fd, to->data + to->length, BLOCK_BYTES, MSG_DONTWAIT);

    to->length += count > 0 ? (size_t)count : 0;
    to->data[to->length] = '\0';
    if (!count || (count < 0 && errno != EAGAIN && errno != EINTR))
        shut(&from->fd);
    return NULL;
}

static const char *gather(struct call *call, int milliseconds)
{
    int64_t deadline = clock_steady() + milliseconds * MILLISECOND;
    const char *trouble = NULL;

    while (!trouble && (call->fds[1].fd >= 0 || call->fds[2].fd >= 0 || call->fds[CALL_RESULT_FD].fd >= 0)) {
        if (milliseconds >= 0 && clock_steady() >= deadline)
            return "it did not end in time";
        if (poll(call->fds, STREAMS, milliseconds < 0 ? -1 : clock_milliseconds_until(deadline)) <= 0)
            continue;
        if (call->fds[0].revents)
            give_input(call);
        for (int i = 1; !trouble && i < STREAMS; i++)
            trouble = call->fds[i].revents ? take_output(&call->fds[i], &call->result->streams[i]) : NULL;
    }
    return trouble;
}

static void conclude(struct detonator_result *result, const char *trouble)
{
    const struct bytes *said = &result->streams[CALL_RESULT_FD];

    if (!trouble && said->length == sizeof result->said) {
        memcpy(&result->said, said->data, sizeof result->said);
        return;
    }
    result->said.status = DETONATOR_FAILED;
    snprintf(result->said.message, sizeof result->said.message, "%s",
             trouble ?: "detonator ended without a result");
}

struct detonator_result *detonator_call(const struct detonator *detonator, const char *const *words,
                                        const void *input, size_t input_length, int milliseconds)
{
    struct call call = {.input = input,
                        .input_left = input_length,
                        .result = detonator ? calloc(1, sizeof *call.result) : NULL};
    pid_t pid = 0;

    if (!call.result)
        return NULL;

    int failure = start(detonator, words, &call, &pid);
    char cause[sizeof call.result->said.message];

    snprintf(cause, sizeof cause, "cannot start %s: %s", detonator->program, strerrordesc_np(failure));

    const char *trouble = failure ? cause : gather(&call, milliseconds);

    if (trouble && !failure)
        kill(pid, SIGKILL);
    for (int i = 0; i < STREAMS; i++)
        shut(&call.fds[i].fd);
    if (!failure)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    conclude(call.result, trouble);
    return call.result;
}

enum detonator_status detonator_result_status(const struct detonator_result *result)
{
    return result ? (enum detonator_status)result->said.status : DETONATOR_FAILED;
}

const char *detonator_result_message(const struct detonator_result *result)
{
    return result ? result->said.message : "out of memory";
}

static const char *stream_of(const struct detonator_result *result, int fd, size_t *length)
{
    if (length)
        *length = result ? result->streams[fd].length : 0;
    return result && result->streams[fd].data ? result->streams[fd].data : "";
}

const char *detonator_result_output(const struct detonator_result *result, size_t *length)
{
    return stream_of(result, STDOUT_FILENO, length);
}

const char *detonator_result_errors(const struct detonator_result *result, size_t *length)
{
    return stream_of(result, STDERR_FILENO, length);
}

int detonator_result_exit_code(const struct detonator_result *result)
{
    return result ? result->said.exit_code : 0;
}

const char *detonator_result_folder(const struct detonator_result *result)
{
    return result ? result->said.folder : "";
}

void detonator_result_free(struct detonator_result *result)
{
    for (int i = 0; result && i < STREAMS; i++)
        free(result->streams[i].data);
    free(result);
}
