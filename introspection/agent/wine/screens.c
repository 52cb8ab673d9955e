#include "introspection/agent/wine/screens.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <zlib.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/windows.h"
#include "introspection/agent/hooks/shared.h"

#define FIRST_WAIT (2 * SECOND)
#define LAST_WAIT (20 * SECOND)
#define COLOUR_BYTES 12

/* The big-endian words that an XWD file starts with. */
enum {
    XWD_HEADER_BYTES = 0,
    XWD_WIDTH = 4,
    XWD_HEIGHT,
    XWD_COLOURS = 19,
    XWD_WORDS
};

struct display {
    struct cursor file, pixels;
    uint32_t width, height;
    unsigned long checksum;
};

/* Call unmap_file in any case. */
static bool read_display(struct display *display)
{
    int fd = open(WINDOWS_SCREEN, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint32_t header[XWD_WORDS];
    struct error ignored;
    bool ok = fd >= 0 && map_file(fd, &display->file, &ignored);
    struct cursor start = display->file, rest = display->file;

    close_fd(&fd);
    if (!ok || !cursor_copy(&start, header, sizeof header))
        return false;
    display->width = ntohl(header[XWD_WIDTH]);
    display->height = ntohl(header[XWD_HEIGHT]);
    if (display->width > LIMIT_SCREEN_SIDE || display->height > LIMIT_SCREEN_SIDE)
        return false;
    cursor_take(&rest, ntohl(header[XWD_HEADER_BYTES]) + (size_t)ntohl(header[XWD_COLOURS]) * COLOUR_BYTES);
    display->pixels = cursor_first(rest, (size_t)display->width * display->height * WIRE_PIXEL_BYTES);
    display->checksum = adler32_z(1, display->pixels.data, display->pixels.left);
    return true;
}

static void send_display(struct screens *screens, const struct display *display)
{
    unsigned long size = compressBound(display->pixels.left);
    uint8_t *packed = xcalloc(size, 1);

    if (compress2(packed, &size, display->pixels.data, display->pixels.left, Z_BEST_SPEED) == Z_OK) {
        for (size_t done = 0; done < size; done += WIRE_MAX_PAYLOAD)
            outbox_add_content(screens->outbox, packed + done,
                               size - done < WIRE_MAX_PAYLOAD ? size - done : WIRE_MAX_PAYLOAD);
        outbox_report(screens->outbox,
                      (struct wire_event){.kind = KIND_SCREEN,
                                          .instance = screens->instance,
                                          .numbers = {size, display->width, display->height}},
                      "", 0);
    }
    free(packed);
}

static void take_picture(struct screens *screens, unsigned most)
{
    struct display display = {0};

    if (screens->instance && screens->count < most && read_display(&display) &&
        display.checksum != screens->blank && display.checksum != screens->last) {
        send_display(screens, &display);
        screens->last = display.checksum;
        screens->count++;
    }
    unmap_file(display.file);
}

/* The server hears of a window before the display does, both as it comes and as it goes. */
void screens_notice(struct screens *screens, const struct wire_event *event)
{
    struct display display = {0};

    if (event->kind == REQUEST_LAST_LOOK && event->instance == screens->instance)
        take_picture(screens, LIMIT_SCREENS - 1);
    if (event->kind != KIND_WINDOW)
        return;
    if (!screens->instance && read_display(&display))
        screens->blank = display.checksum;
    unmap_file(display.file);
    screens->instance = event->instance;
    screens->due = screens->due && screens->wait ? screens->due : clock_steady() + FIRST_WAIT;
    screens->wait = LAST_WAIT;
}

bool screens_look(struct screens *screens, bool is_end)
{
    if (!is_end && (!screens->due || clock_steady() < screens->due))
        return false;
    take_picture(screens, is_end ? LIMIT_SCREENS : LIMIT_SCREENS - 1);
    screens->due = screens->wait ? clock_steady() + screens->wait : 0;
    screens->wait = 0;
    return true;
}
