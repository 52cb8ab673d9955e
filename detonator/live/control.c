#include "detonator/live/control.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/limits.h"

#define PATIENCE_MILLISECONDS 2000

/* The state folder's own path may be too long for an address. */
static struct sockaddr_un address_of(const struct place *place)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" PLACE_CONTROL, place->fd);
    return address;
}

int control_listen(const struct place *place, struct error *error)
{
    struct sockaddr_un address = address_of(place);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    unlinkat(place->fd, PLACE_CONTROL, 0);
    if (bind(fd, &address, sizeof address) < 0 || listen(fd, LIMIT_LIVE_CLIENTS) < 0) {
        error_system(error, "cannot listen in %s", place->path);
        close_fd(&fd);
    }
    return fd;
}

static const char *why_stopped(json_object *record)
{
    return *json_text(record, "stopped") ? json_text(record, "stopped") : "its supervisor was ended";
}

int control_connect(const struct place *place, struct error *error)
{
    struct sockaddr_un address = address_of(place);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (connect(fd, &address, sizeof address) == 0)
        return fd;

    json_object *record = json_read(place->fd, PLACE_RECORD, error);

    if (place_is_running(place))
        error_refuse(error, "the guest %s is starting or stopping; try again", place->id);
    else
        error_refuse(error,
                     "the guest %s has stopped: %s. `guest end` writes its reports, and `guest restore` goes "
                     "back to a checkpoint",
                     place->id, why_stopped(record));
    json_object_put(record);
    close_fd(&fd);
    return -1;
}

json_object *control_request(const char *op)
{
    json_object *request = json_object_new_object();

    json_set_text(request, "op", op);
    return request;
}

json_object *control_exchange(int socket, json_object *request, int milliseconds, struct error *error)
{
    const char *text = json_compact(request);
    struct message *message = xcalloc(1, sizeof *message);
    json_object *reply = NULL;

    if (strlen(text) > WIRE_SESSION_BYTES / 2)
        error_refuse(error, "a command and its variables may have %d KiB", WIRE_SESSION_BYTES / 2048);
    else if (!message_send(socket, CONTROL_REQUEST, text, strlen(text)) ||
             TEMP_FAILURE_RETRY(poll(&(struct pollfd){socket, POLLIN, 0}, 1, milliseconds)) != 1 ||
             !message_receive(socket, message, false, 0) ||
             !(reply = json_parse_object(message->data, message->length)))
        error_set(error, "the guest stopped before it answered; see detonator guest list");
    if (json_member(reply, "error")) {
        error_with_code(error, json_flag(reply, "refused") ? ERROR_REFUSED : ERROR_FAILED, "%s",
                        json_text(reply, "error"));
        json_object_put(reply);
        reply = NULL;
    }
    free(message);
    json_object_put(request);
    return reply;
}

static json_object *ask_within(const struct place *place, json_object *request, int milliseconds,
                               struct error *error)
{
    int socket = control_connect(place, error);
    json_object *reply =
        socket >= 0 ? control_exchange(socket, json_object_get(request), milliseconds, error) : NULL;

    json_object_put(request);
    close_fd(&socket);
    return reply;
}

json_object *control_ask(const struct place *place, json_object *request, struct error *error)
{
    return ask_within(place, request, -1, error);
}

bool control_tell(const struct place *place, json_object *request, struct error *error)
{
    json_object *reply = control_ask(place, request, error);
    bool ok = reply != NULL;

    json_object_put(reply);
    return ok;
}

json_object *control_describe(const struct place *place, struct error *error)
{
    json_object *row = place_read(place->fd, PLACE_RECORD, error);

    if (!row)
        return NULL;

    bool is_running = place_is_running(place);
    json_object *now =
        is_running ? ask_within(place, control_request("describe"), PATIENCE_MILLISECONDS, error) : NULL;
    struct strings names = {0};

    json_object_object_del(row, "format");
    json_set_text(row, "state", now ? json_text(now, "state") : is_running ? "busy" : "stopped");
    json_set_text(row, "stopped", is_running ? NULL : why_stopped(row));
    json_share_each(row, now, "guest_seconds", "revision");
    place_list_checkpoints(place, &names);
    json_set(row, "checkpoints", json_bytes_list(&names));
    strings_free(&names);
    json_object_put(now);
    return row;
}

json_object *control_describe_all(const char *home)
{
    json_object *rows = json_object_new_array();
    struct strings ids = {0};
    struct error ignored;

    place_list(home, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        struct place place;
        json_object *row =
            place_open(&place, home, ids.items[i], &ignored) ? control_describe(&place, &ignored) : NULL;

        if (row)
            json_append(rows, row);
        place_close(&place);
    }
    strings_free(&ids);
    return rows;
}
