#include "introspection/agent/wine/wine.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/text.h"
#include "common/windows.h"
#include "introspection/windows/told.h"

#define SERVER WINDOWS_LOADERS "wineserver64"
#define SERVER_PID_BELOW 4096
#define VERSION_EVENT "version10.0"

static void pass_on(void *context, const struct wire_event *event, const char *parts)
{
    const struct wine *wine = context;

    wine->take(wine->context, event, parts);
}

static void send_content(void *context, const void *bytes, size_t length)
{
    outbox_add_content(((struct wine *)context)->outbox, bytes, length);
}

static size_t read_memory(void *context, uint32_t pid, uint64_t address, void *bytes, size_t length)
{
    struct wine *wine = context;
    char path[32];

    if (pid != wine->memory_pid) {
        close_fd(&wine->memory);
        snprintf(path, sizeof path, "%u/mem", wine->memory_pid = pid);
        wine->memory = openat(wine->proc, path, O_RDONLY | O_CLOEXEC);
    }

    ssize_t count = pread(wine->memory, bytes, length, (off_t)address);

    return count < 0 ? 0 : (size_t)count;
}

void wine_start(struct wine *wine, volatile struct hooks_shared *shared, bool is_wine_10)
{
    wine->exchanges = (struct exchanges){.report = pass_on, .context = wine, .is_wine_10 = is_wine_10};
    wine->trace =
        (struct trace){.calls = {.exchanges = &wine->exchanges, .read = read_memory}, .send = send_content};
    wine->screens.outbox = wine->outbox;
    wine->memory = -1;
    for (uint32_t code = 0; code < COUNT_OF(shared->wine_requests); code++)
        shared->wine_requests[code] = (uint8_t)exchanges_meaning(&wine->exchanges, code);
    shared->wine_traces = is_wine_10;
}

/* It is among the first processes, since it was started before the snapshot. */
static pid_t find_server(int proc)
{
    for (pid_t pid = 1; pid < SERVER_PID_BELOW; pid++) {
        char path[32], program[sizeof SERVER + 1] = "";

        snprintf(path, sizeof path, "%d/exe", pid);
        if (readlinkat(proc, path, program, sizeof program - 1) > 0 && text_is(program, SERVER))
            return pid;
    }
    return 0;
}

void wine_hold(struct wine *wine, bool wanted)
{
    if (wanted && !wine->server && wine->exchanges.is_wine_10)
        wine->server = find_server(wine->proc);
    if (wine->server && wanted != wine->is_held)
        kill(wine->server, wanted ? SIGSTOP : SIGCONT);
    wine->is_held = wanted;
}

/* The sample may have put something else in the pipe's place. */
static void tell_user(char order)
{
    int fd = open(USER_PIPE, O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);

    (void)!write(fd, &order, 1);
    close_fd(&fd);
}

void wine_begin(struct wine *wine, const struct wire_sync *plan)
{
    wine->has_user = plan->interacts;
    wine->trace.started = clock_read(CLOCK_REALTIME) / SECOND;
    if (!plan->record || !wine->exchanges.is_wine_10)
        return;
    tell_user(USER_TRUSTS);
    outbox_add_event(wine->outbox,
                     (struct wire_event){.kind = KIND_WINDOWS,
                                         .time = (uint64_t)clock_steady(),
                                         .repeat = 1,
                                         .lengths = {strlen("version"), strlen("10.0")}},
                     VERSION_EVENT);
}

bool wine_take_request(struct wine *wine, const struct wire_event *event, const char *parts)
{
    if (event->kind == REQUEST_WINE)
        exchanges_take(&wine->exchanges, event, parts);
    else if (event->kind == REQUEST_TRACE)
        trace_take(&wine->trace, event, parts);
    return event->kind == REQUEST_WINE || event->kind == REQUEST_TRACE;
}

/* The mouse moves whenever a program looks at it, since a timer would keep time from being skipped. */
void wine_notice(struct wine *wine, const struct wire_event *event, const char *parts)
{
    if (event->kind == KIND_EXIT || event->kind == KIND_EXEC) {
        trace_forget(&wine->trace, event->pid);
        wine->memory_pid = 0;
    }
    if (event->kind == KIND_EXIT)
        exchanges_forget(&wine->exchanges, event->pid);
    if (event->kind == KIND_CALL &&
        cursor_starts_with((struct cursor){(const uint8_t *)parts, event->lengths[0]}, "input"))
        tell_user(USER_MOVES);
    screens_notice(&wine->screens, event);
}

void wine_look(struct wine *wine, bool is_end)
{
    if (screens_look(&wine->screens, is_end) && wine->has_user && !is_end)
        tell_user(USER_PRESSES);
    if (is_end)
        calls_flush(&wine->trace.calls, 0);
}
