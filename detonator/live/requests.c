#include "detonator/live/requests.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "common/clock.h"
#include "common/text.h"
#include "detonator/live/checkpoint.h"
#include "detonator/live/clients.h"
#include "detonator/live/rest.h"

#define OUTPUT_PATIENCE (15 * SECOND)

/* It replies, or sets the client's `state` to wait, or fails. */
typedef bool operation(struct live *live, struct client *client, json_object *request, struct error *error);

static bool describe(struct live *live, struct client *client, json_object *request, struct error *error)
{
    const struct guest *guest = &live->guest;
    json_object *reply = json_object_new_object();

    (void)request, (void)error;
    json_set_text(reply, "state", live->is_paused ? "paused" : guest->status.settled ? "settled" : "running");
    json_set(reply, "guest_seconds", json_seconds((int64_t)(guest->status.time - guest->status.started)));
    json_set_int(reply, "revision",
                 (int64_t)(guest->evidence_bytes[EVIDENCE_EVENTS] + guest->evidence_bytes[EVIDENCE_CAPTURE] +
                           guest->status.settled +
                           json_count(json_member(json_member(live->record, "live"), "acts"))));
    clients_reply(client, reply);
    return true;
}

bool requests_pause(struct live *live, struct error *error)
{
    return live->is_paused = rest_begin(live, error);
}

static bool pause_guest(struct live *live, struct client *client, json_object *request, struct error *error)
{
    return requests_pause(live, error) && describe(live, client, request, error);
}

static bool unpause(struct live *live, struct error *error)
{
    bool was_paused = live->is_paused;

    live->is_paused = false;
    return !was_paused || rest_end(live, error);
}

static bool resume(struct live *live, struct client *client, json_object *request, struct error *error)
{
    return unpause(live, error) && describe(live, client, request, error);
}

void requests_stop(struct live *live, const char *why)
{
    if (live->stopper)
        return;
    live->stopper = why;
    if (unpause(live, &live->fault) && rest_stop_dozing(live, &live->fault))
        watch_stop(&live->watch, why);
}

static bool stop(struct live *live, struct client *client, json_object *request, struct error *error)
{
    (void)request, (void)error;
    requests_stop(live, "the analyst ended it");
    client->state = CLIENT_AWAITS_STOP;
    return true;
}

static bool await_settling(struct live *live, struct client *client, json_object *request,
                           struct error *error)
{
    int64_t guest_time = json_int(request, "guest_time");

    if (guest_time && live->is_paused)
        return error_refuse(error, "the guest is paused; resume it first");
    if (guest_time)
        frame_add(&live->guest.outbox, WIRE_GO, &guest_time, sizeof guest_time, NULL, 0);
    client->state = CLIENT_AWAITS_SETTLING;
    client->mark = live->guest.status.time + (uint64_t)guest_time;
    return true;
}

static bool write_at_rest(struct live *live, json_object *request,
                          bool (*write)(struct live *, const char *, struct error *), struct error *error)
{
    char *path = text_unescaped(json_text(request, "folder"));
    struct error later;
    bool is_resting = rest_begin(live, error), ok = is_resting && write(live, path, error);

    free(path);
    return is_resting && !live->has_fault && rest_end(live, ok ? error : &later) && ok;
}

static bool checkpoint(struct live *live, struct client *client, json_object *request, struct error *error)
{
    if (place_count_bytes(live->place) + (int64_t)ram_count_touched(guest_ram(&live->guest).process) >
        live->terms.quota)
        return error_refuse(error, "another checkpoint could take the guest past its %ld MiB (guest-quota)",
                            live->terms.quota / (int64_t)MIB);
    if (json_member(request, "name"))
        clients_note_act(live, "checkpoint", json_text(request, "name"), false);
    return write_at_rest(live, request, checkpoint_write, error) && describe(live, client, request, error);
}

static bool copy_evidence(struct live *live, struct client *client, json_object *request, struct error *error)
{
    return write_at_rest(live, request, checkpoint_copy_evidence, error) &&
           describe(live, client, request, error);
}

static bool open_session(struct live *live, struct client *client, json_object *request, struct error *error)
{
    return (client->session = clients_open_session(live, request, error)) &&
           describe(live, client, request, error);
}

/* The first key starts the shell. */
static bool type(struct live *live, struct client *client, json_object *request, struct error *error)
{
    struct terminal *terminal = &live->terminal;
    struct buffer bytes = {0};

    if (live->is_paused)
        return error_refuse(error, "the guest is paused; resume it first");
    json_set_int(request, "kind", SESSION_SHELL);
    if (!terminal->session && !(terminal->session = clients_open_session(live, request, error)))
        return false;
    if (json_int(request, "size"))
        clients_send(
            live,
            (struct wire_session){terminal->session, SESSION_RESIZE, (int32_t)json_int(request, "size")},
            cursor_of_text(""));
    text_unescape(&bytes, json_text(request, "input"));
    clients_type(live, buffer_cursor(&bytes));
    buffer_free(&bytes);
    return describe(live, client, request, error);
}

static bool await_output(struct live *live, struct client *client, json_object *request, struct error *error)
{
    (void)live, (void)error;
    client->state = CLIENT_AWAITS_OUTPUT;
    client->mark = (uint64_t)json_int(request, "from");
    client->patience = clock_steady() + OUTPUT_PATIENCE;
    return true;
}

static const struct {
    const char *name;
    operation *perform;
} operations[] = {{"describe", describe},
                  {"pause", pause_guest},
                  {"resume", resume},
                  {"stop", stop},
                  {"wait", await_settling},
                  {"checkpoint", checkpoint},
                  {"evidence", copy_evidence},
                  {"session", open_session},
                  {"type", type},
                  {"read", await_output}};

static void perform(struct live *live, struct client *client, const struct message *message)
{
    json_object *request = json_parse_object(message->data, message->length);
    struct error error;
    bool ok =
        error_refuse(&error, live->stopper ? "the guest is stopping" : "this version has no such request");

    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (json_text_is(request, "op", operations[i].name) &&
            (!live->stopper || operations[i].perform == stop))
            ok = rest_stop_dozing(live, &error) && operations[i].perform(live, client, request, &error);
    if (!ok)
        clients_refuse(client, &error);
    json_object_put(request);
}

static void hear(struct live *live, struct client *client, struct message *message)
{
    struct wire_session head;

    if (!message_receive(client->fd, message, false, MSG_DONTWAIT)) {
        if (errno != EAGAIN)
            clients_drop(live, client);
    } else if (message->type == CONTROL_REQUEST && !client->session) {
        perform(live, client, message);
    } else if (client->session && message->length >= sizeof head) {
        memcpy(&head, message->data, sizeof head);
        head.id = client->session;
        clients_send(live, head,
                     (struct cursor){(uint8_t *)message->data + sizeof head, message->length - sizeof head});
    }
    live->must_wake = true;
}

static void accept_client(struct live *live)
{
    int fd = accept4(live->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

    for (struct client *client = live->clients; fd >= 0 && client < live->clients + COUNT_OF(live->clients);
         client++)
        if (client->fd < 0 &&
            epoll_ctl(live->events, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {client}}) == 0) {
            client->fd = fd;
            return;
        }
    close_fd(&fd);
}

/* While a request is being served, the guest's waiting must not be ended by the next. */
void requests_serve(struct live *live)
{
    struct epoll_event ready;
    struct message message;

    if (epoll_wait(live->events, &ready, 1, 0) != 1)
        return;
    live->guest.other_fd = -1;
    if (ready.data.ptr)
        hear(live, ready.data.ptr, &message);
    else
        accept_client(live);
    live->guest.other_fd = live->events;
}

void requests_answer_waiting(struct live *live)
{
    const struct wire_status *status = &live->guest.status;
    const struct terminal *terminal = &live->terminal;

    for (struct client *client = live->clients; client < live->clients + COUNT_OF(live->clients); client++)
        if (client->state == CLIENT_AWAITS_SETTLING &&
            (live->is_paused || (status->settled && (status->time >= client->mark || live->watch.limit))))
            describe(live, client, NULL, NULL);
        else if (client->state == CLIENT_AWAITS_OUTPUT &&
                 (client->mark != terminal->dropped + terminal->output.length ||
                  clock_steady() > client->patience))
            clients_reply(client, clients_read_terminal(live, client->mark));
}
