/* A live guest's terminal and screen. Anybody may look, and nothing that the guest shows is read here. */
#include <string.h>
#include <sys/mman.h>

#include "common/windows.h"
#include "detonator/live/attach.h"
#include "detonator/service/api/api.h"

#define SCREEN_BYTES (8 * MIB)
#define MOST_EVENTS 200
#define MOST_CELLS 1000

static bool ask(struct exchange *exchange, json_object *request, struct error *error)
{
    struct place place;
    bool ok = api_open_guest(exchange, &place, error) &&
              (reply_json(exchange, control_ask(&place, json_object_get(request), error)) ||
               exchange_refused_as(exchange, MHD_HTTP_CONFLICT, error));

    json_object_put(request);
    place_close(&place);
    return ok;
}

bool api_terminal_read(struct exchange *exchange, struct error *error)
{
    int64_t from = 0;

    if (!fields_number(exchange->fields, "from", 0, INT64_MAX, &from, error))
        return false;

    json_object *request = control_request("read");

    json_set_int(request, "from", from);
    return ask(exchange, request, error);
}

bool api_terminal_type(struct exchange *exchange, struct error *error)
{
    int64_t rows = 0, columns = 0;

    if (!fields_number(exchange->fields, "rows", 1, MOST_CELLS, &rows, error) ||
        !fields_number(exchange->fields, "columns", 1, MOST_CELLS, &columns, error))
        return false;

    json_object *request = control_request("type");

    json_set_text(request, "input", fields_text(exchange->fields, "input"));
    json_set_int(request, "size", rows && columns ? rows << 16 | columns : 0);
    return ask(exchange, request, error);
}

static bool reach_screen(struct exchange *exchange, json_object *request, int output, struct error *error)
{
    struct place place;
    bool ok = api_open_guest(exchange, &place, error) &&
              (attach_errand(&place, json_object_get(request), -1, output, SCREEN_BYTES, error) ||
               exchange_refused_as(exchange, MHD_HTTP_CONFLICT, error));

    json_object_put(request);
    place_close(&place);
    return ok;
}

bool api_screen_read(struct exchange *exchange, struct error *error)
{
    json_object *request = attach_request(SESSION_GET, &(struct strings){(char *[]){WINDOWS_SCREEN}, 1});
    int fd = memfd_create("screen", MFD_CLOEXEC);
    char *path = xasprintf("/proc/self/fd/%d", fd);

    json_set_flag(request, "is_look", true);

    bool ok = reach_screen(exchange, request, fd, error) && reply_file(exchange, TYPE_BYTES, path, error);

    free(path);
    close_fd(&fd);
    return ok;
}

static bool add_event(struct strings *arguments, const char *event, struct error *error)
{
    /* In the order of X11's numbers for them, from 2. */
    static const char *const types[] = {"key-down ", "key-up ", "button-down ", "button-up ", "move "};
    char *rest;

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strncmp(event, types[i], strlen(types[i])) != 0)
            continue;
        strings_add(arguments, "%zu", i + 2);
        strings_add(arguments, "%ld", strtol(event + strlen(types[i]), &rest, 10));
        strings_add(arguments, "%ld", strtol(rest, NULL, 10));
        return true;
    }
    return error_refuse(error,
                        "an event is move X Y, button-down N, button-up N, key-down CODE or key-up CODE");
}

bool api_screen_touch(struct exchange *exchange, struct error *error)
{
    json_object *events = json_member(exchange->fields, "event");
    struct strings arguments = {0};
    bool ok = (json_count(events) && json_count(events) <= MOST_EVENTS) ||
              error_refuse(error, "this needs 1 to %d events", MOST_EVENTS);

    FOR_EACH_ROW (event, events)
        ok = ok && add_event(&arguments, json_as_text(event), error);
    ok = ok && reach_screen(exchange, attach_request(SESSION_TOUCH, &arguments), -1, error) &&
         reply_json(exchange, json_object_new_object());
    strings_free(&arguments);
    return ok;
}
