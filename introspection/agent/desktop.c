#include "introspection/agent/desktop.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/clock.h"
#include "common/embed.h"
#include "common/io.h"
#include "common/limits.h"

#define DRIVER_FOLDER "/usr/lib/desktop"
#define DRIVER_SOCKET "/run/desktop/socket"

extern const struct embedded browser_py, channel_py, macros_py, main_py, office_py, page_js, stand_ins_bas,
    stand_ins_py, traffic_py, visit_py;

void desktop_furnish(void)
{
    static const struct {
        const char *name;
        const struct embedded *file;
    } files[] = {{"browser.py", &browser_py},       {"channel.py", &channel_py},
                 {"macros.py", &macros_py},         {"main.py", &main_py},
                 {"office.py", &office_py},         {"page.js", &page_js},
                 {"stand_ins.bas", &stand_ins_bas}, {"stand_ins.py", &stand_ins_py},
                 {"traffic.py", &traffic_py},       {"visit.py", &visit_py}};
    struct error ignored;

    mkdir(DRIVER_FOLDER, 0755);

    int folder = open(DRIVER_FOLDER, O_RDONLY | O_CLOEXEC);

    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(folder, files[i].name, files[i].file->data, files[i].file->size, &ignored);
    close_fd(&folder);
}

int desktop_open(struct desktop *desktop, const struct strings *words)
{
    struct sockaddr_un address = {AF_UNIX, DRIVER_SOCKET};
    struct buffer request = {0};
    int cause = 0;

    for (size_t i = 0; i < words->count; i++)
        buffer_add(&request, words->items[i], strlen(words->items[i]) + 1);
    desktop->driver = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connect(desktop->driver, (struct sockaddr *)&address, sizeof address) < 0 ||
        send(desktop->driver, request.data, request.length, MSG_NOSIGNAL) < 0) {
        cause = errno;
        close_fd(&desktop->driver);
    }
    buffer_free(&request);
    return cause;
}

/* The text is a number and the event's parts, with a NUL between each two. */
static void report(struct desktop *desktop, enum wire_kind kind, const char *text, size_t length)
{
    struct wire_event event = {.kind = kind, .time = (uint64_t)clock_steady(), .repeat = 1};
    struct cursor rest = cursor_from((struct cursor){(const uint8_t *)text, length}, strlen(text) + 1);

    event.numbers[0] = kind == KIND_DESKTOP ? strtoull(text, NULL, 10) : desktop->content.length;
    outbox_add_split(desktop->outbox, event, rest);
}

/* A file that finds no room is reported with no content, so that it is known to be missing. */
static void report_content(struct desktop *desktop, enum wire_kind kind, const char *text, size_t length)
{
    size_t count = kind == KIND_PICTURE ? ++desktop->pictures : ++desktop->files;

    if (desktop->bytes + desktop->content.length > LIMIT_OBTAINED_BYTES || count == LIMIT_OBTAINED)
        buffer_clear(&desktop->content);
    if (count <= (kind == KIND_PICTURE ? LIMIT_SCREENS : LIMIT_OBTAINED)) {
        for (struct cursor rest = buffer_cursor(&desktop->content); rest.left;
             rest = cursor_from(rest, WIRE_MAX_PAYLOAD))
            outbox_add_content(desktop->outbox, rest.data, cursor_first(rest, WIRE_MAX_PAYLOAD).left);
        desktop->bytes += desktop->content.length;
        report(desktop, kind, text, length);
    }
    buffer_free(&desktop->content);
}

void desktop_listen(struct desktop *desktop)
{
    char message[WIRE_MAX_PAYLOAD - sizeof(struct wire_event)];
    ssize_t count = -1;

    while (desktop->driver >= 0 &&
           (count = recv(desktop->driver, message, sizeof message - 1, MSG_DONTWAIT)) > 0) {
        size_t length = (size_t)count - 1;

        message[count] = '\0';
        if (*message == 'C' && desktop->content.length + length <= LIMIT_CONTENT_BYTES)
            buffer_add(&desktop->content, message + 1, length);
        else if (*message == 'E')
            report(desktop, KIND_DESKTOP, message + 1, length);
        else if (*message == 'P' || *message == 'O')
            report_content(desktop, *message == 'P' ? KIND_PICTURE : KIND_OBTAINED, message + 1, length);
    }
    if (count == 0 || (count < 0 && errno != EAGAIN))
        close_fd(&desktop->driver);
}
