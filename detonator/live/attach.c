#include "detonator/live/attach.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "common/parsing/escapes.h"
#include "common/text.h"

#define SIGNAL_STATUS 128

struct relay {
    struct attachment *attachment;
    int socket;
    bool may_send, has_ended;
    uint64_t bytes;
    struct escapes escapes[2];
    struct message message;
};

json_object *attach_request(enum wire_session_kind kind, const struct strings *arguments)
{
    json_object *request = control_request("session");

    json_set_int(request, "kind", kind);
    json_set(request, "arguments", arguments ? json_bytes_list(arguments) : NULL);
    return request;
}

static void say(struct relay *relay, enum wire_session_step step, int32_t number, size_t length)
{
    memcpy(relay->message.data, &(struct wire_session){0, step, number}, sizeof(struct wire_session));
    message_send(relay->socket, CONTROL_SESSION, relay->message.data, sizeof(struct wire_session) + length);
}

static void tell_size(struct relay *relay)
{
    struct signalfd_siginfo signal;
    struct winsize size;

    (void)!read(relay->attachment->resizes, &signal, sizeof signal);
    if (ioctl(relay->attachment->outputs[0], TIOCGWINSZ, &size) == 0)
        say(relay, SESSION_RESIZE, (size.ws_row & INT16_MAX) << 16 | size.ws_col, 0);
}

static bool pass_input(struct relay *relay, struct error *error)
{
    int *input = &relay->attachment->input;
    ssize_t count =
        *input < 0 ? 0 : read(*input, relay->message.data + sizeof(struct wire_session), WIRE_SESSION_BYTES);

    if (count < 0)
        return errno == EINTR || errno == EAGAIN || error_system(error, "cannot read the input");
    say(relay, SESSION_INPUT, 0, (size_t)count);
    relay->may_send = false;
    *input = count ? *input : -1;
    return true;
}

static bool pass_output(struct relay *relay, unsigned stream, struct cursor bytes, struct error *error)
{
    int fd = relay->attachment->outputs[stream];
    struct buffer safe = {0};

    if ((relay->bytes += bytes.left) > relay->attachment->most_bytes)
        return error_refuse(error, "the guest sent more than %lu MiB", relay->attachment->most_bytes >> 20);
    if (isatty(fd)) {
        escapes_filter(&relay->escapes[stream], bytes, &safe);
        bytes = buffer_cursor(&safe);
    }

    bool ok =
        fd < 0 || write_all(fd, bytes.data, bytes.left) || error_system(error, "cannot write the output");

    buffer_free(&safe);
    say(relay, SESSION_MORE, 0, 0);
    return ok;
}

static bool take_end(struct relay *relay, int number, struct error *error)
{
    relay->has_ended = true;
    relay->attachment->status = WIFSIGNALED(number) ? SIGNAL_STATUS + WTERMSIG(number) : WEXITSTATUS(number);
    return number >= 0 || error_refuse(error, "%s",
                                       number == -ESHUTDOWN ? "the guest rebooted"
                                       : number == -ESRCH   ? "the guest has no such user"
                                       : number == -EBUSY   ? "the guest has too many commands running"
                                                            : "the guest could not start a process");
}

static bool hear(struct relay *relay, struct error *error)
{
    struct wire_session head;

    if (!message_receive(relay->socket, &relay->message, false, 0))
        return error_set(error, "the guest has stopped; see detonator guest list");

    struct cursor bytes = {(uint8_t *)relay->message.data, relay->message.length};

    if (!cursor_copy(&bytes, &head, sizeof head))
        return true;
    relay->may_send |= head.step == SESSION_TAKEN;
    if (head.step == SESSION_OUTPUT || head.step == SESSION_ERRORS)
        return pass_output(relay, head.step == SESSION_ERRORS, bytes, error);
    return head.step != SESSION_ENDED || take_end(relay, head.number, error);
}

static bool relay_all(struct relay *relay, struct error *error)
{
    struct attachment *attachment = relay->attachment;
    bool ok = attachment->input >= 0 || pass_input(relay, error);

    if (attachment->resizes >= 0)
        tell_size(relay);
    while (ok && !relay->has_ended) {
        struct pollfd fds[] = {{relay->socket, POLLIN, 0},
                               {relay->may_send ? attachment->input : -1, POLLIN, 0},
                               {attachment->resizes, POLLIN, 0}};

        poll(fds, COUNT_OF(fds), -1);
        if (fds[2].revents)
            tell_size(relay);
        ok = (!fds[1].revents || pass_input(relay, error)) && (!fds[0].revents || hear(relay, error));
    }
    return ok;
}

bool attach(const struct place *place, json_object *request, struct attachment *attachment,
            struct error *error)
{
    struct relay *relay = xcalloc(1, sizeof *relay);

    relay->attachment = attachment;
    relay->socket = control_connect(place, error);
    relay->may_send = true;

    json_object *reply =
        relay->socket >= 0 ? control_exchange(relay->socket, json_object_get(request), -1, error) : NULL;
    bool ok = reply && relay_all(relay, error);

    json_object_put(reply);
    json_object_put(request);
    close_fd(&relay->socket);
    free(relay);
    return ok;
}

bool attach_errand(const struct place *place, json_object *request, int input, int output,
                   uint64_t most_bytes, struct error *error)
{
    int complaints = memfd_create("errors", MFD_CLOEXEC);
    struct attachment attachment = {input, {output, complaints}, -1, most_bytes, 0};
    char said[256] = "";
    bool ok = attach(place, request, &attachment, error);

    (void)!pread(complaints, said, sizeof said - 1, 0);
    close_fd(&complaints);
    said[strcspn(said, "\n")] = '\0';
    return ok &&
           (!attachment.status || error_refuse(error, "in the guest, %s", *said ? said : "it was cut short"));
}
