#include "vmm/emulated/monitor.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/jail/jail.h"
#include "common/limits.h"
#include "common/text.h"

#define KEPT_LOG_BYTES (16 * KIB)
#define MAX_LINE_BYTES (1 * MIB)

static ssize_t receive(int fd, void *block, size_t size)
{
    struct iovec part = {block, size};

    return recvmsg(fd, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, MSG_DONTWAIT);
}

void monitor_drain(struct monitor *monitor)
{
    char block[MESSAGE_MAX_BYTES];
    ssize_t count = receive(monitor->qemu.serial, block, sizeof block);

    if (count > 0)
        jail_tell(MACHINE_CONSOLE, block, (size_t)count);
    count = receive(monitor->qemu.log, block, sizeof block);
    if (count > 0)
        buffer_add(&monitor->log, block, (size_t)count);
    if (monitor->log.length > KEPT_LOG_BYTES)
        buffer_drop(&monitor->log, monitor->log.length - KEPT_LOG_BYTES);
}

static bool explain_exit(struct monitor *monitor, struct error *error)
{
    monitor_drain(monitor);

    char *line = text_last_line(buffer_text(&monitor->log));
    int status = 0;

    /* Its descriptors close a moment before it can be waited for. */
    for (int tries = 0; tries < 100 && waitpid(monitor->qemu.pid, &status, WNOHANG) == 0; tries++)
        poll(NULL, 0, 10);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGABRT)
        error_set(error, "QEMU died (%s)", strsignal(WTERMSIG(status)));
    else
        error_set(error, "QEMU ended: %s", line);
    free(line);
    return false;
}

static bool take_event(struct monitor *monitor, json_object *event, struct error *error)
{
    json_object *data = json_member(event, "data");

    if (json_text_is(event, "event", "SHUTDOWN")) {
        monitor_drain(monitor);
        monitor->down = true;
        monitor->cause = !json_text_is(data, "reason", "guest-reset")         ? MACHINE_POWER_OFF
                         : strstr(buffer_text(&monitor->log), "Triple fault") ? MACHINE_TRIPLE_FAULT
                                                                              : MACHINE_RESET;
    } else if (json_text_is(event, "event", "SUSPEND")) {
        monitor->down = true;
        monitor->cause = MACHINE_HALT;
    } else if (json_text_is(event, "event", "BLOCK_IO_ERROR") && json_text_is(data, "action", "stop")) {
        jail_tell(MACHINE_FAULT, MACHINE_NO_ROOM, strlen(MACHINE_NO_ROOM));
    } else if (json_text_is(event, "event", "MIGRATION")) {
        monitor->migrated = json_text_is(data, "status", "completed");
        if (json_text_is(data, "status", "failed"))
            return explain_exit(monitor, error);
    }
    return true;
}

static bool take_lines(struct monitor *monitor, struct error *error)
{
    struct buffer *input = &monitor->input;
    bool ok = true;

    for (const uint8_t *end; ok && (end = memchr(input->data, '\n', input->length));) {
        json_object *message = json_parse_object(input->data, (size_t)(end - input->data));

        buffer_drop(input, (size_t)(end - input->data) + 1);
        if (json_member(message, "return") || json_member(message, "error")) {
            json_object_put(monitor->reply);
            monitor->reply = json_object_get(message);
        }
        ok = take_event(monitor, message, error);
        json_object_put(message);
    }
    return ok && (input->length < MAX_LINE_BYTES || error_set(error, "QEMU sent an endless line"));
}

bool monitor_wait(struct monitor *monitor, int other_fd, bool *other_ready, struct error *error)
{
    struct pollfd fds[] = {{monitor->qemu.monitor, POLLIN, 0},
                           {other_fd, POLLIN, 0},
                           {monitor->qemu.serial, POLLIN, 0},
                           {monitor->qemu.log, POLLIN, 0}};
    char block[4096];

    if (TEMP_FAILURE_RETRY(poll(fds, COUNT_OF(fds), -1)) < 0)
        return error_system(error, "cannot wait for QEMU");
    *other_ready = fds[1].revents;
    monitor_drain(monitor);
    if (!fds[0].revents)
        return true;

    ssize_t count = receive(monitor->qemu.monitor, block, sizeof block);

    if (count <= 0)
        return explain_exit(monitor, error);
    buffer_add(&monitor->input, block, (size_t)count);
    return take_lines(monitor, error);
}

bool monitor_execute(struct monitor *monitor, const char *command, const char *arguments, int fd,
                     struct error *error)
{
    char *line = xasprintf("{\"execute\": \"%s\", \"arguments\": %s}\n", command, arguments);
    bool unused, ok = message_send_plain(monitor->qemu.monitor, line, strlen(line), fd) ||
                      explain_exit(monitor, error);

    free(line);
    json_object_put(monitor->reply);
    monitor->reply = NULL;
    while (ok && !monitor->reply)
        ok = monitor_wait(monitor, -1, &unused, error);
    return ok && (json_member(monitor->reply, "return") ||
                  error_set(error, "QEMU refused %s: %s", command,
                            json_text(json_member(monitor->reply, "error"), "desc")));
}

bool monitor_await_migration(struct monitor *monitor, struct error *error)
{
    bool unused, ok = true;

    while (ok && !monitor->migrated)
        ok = monitor_wait(monitor, -1, &unused, error);
    monitor->migrated = false;
    return ok;
}
