#include "introspection/agent/machine/errands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/io.h"

#define X_QUERY_EXTENSION 98
#define X_GET_INPUT_FOCUS 43
#define X_MOTION 6
#define XTEST_FAKE_INPUT 2

static int complain(const char *subject, int status)
{
    dprintf(STDERR_FILENO, "%s: %s\n", subject, strerror(errno));
    return status;
}

/* The statuses are a shell's. */
int errand_run(char **arguments)
{
    execvp(arguments[0], arguments);
    return complain(arguments[0], errno == ENOENT ? 127 : 126);
}

int errand_run_on_terminal(char **arguments)
{
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    return errand_run(arguments);
}

static int copy(int from, int to, const char *path)
{
    char block[65536];
    ssize_t count = -1;

    while (from >= 0 && to >= 0 && (count = read(from, block, sizeof block)) > 0 &&
           write_all(to, block, (size_t)count))
        continue;
    return count ? complain(path, EXIT_FAILURE) : EXIT_SUCCESS;
}

int errand_put(char **arguments)
{
    if (!arguments[1] || !arguments[2])
        return EXIT_FAILURE;

    const char *path = chdir(arguments[0]) == 0 ? arguments[1] : arguments[0];

    return copy(STDIN_FILENO,
                open(path, O_WRONLY | O_CREAT | O_TRUNC, (mode_t)strtoul(arguments[2], NULL, 8)), path);
}

int errand_get(char **arguments)
{
    return copy(open(arguments[0], O_RDONLY | O_NONBLOCK), STDOUT_FILENO, arguments[0]);
}

static bool ask(int display, const void *request, size_t length, void *reply, size_t size)
{
    return write_all(display, request, length) && recv(display, reply, size, MSG_WAITALL) == (ssize_t)size;
}

/* X11's protocol, section 8, and then the number of the XTEST extension. Returns 0 if either fails. */
static uint8_t greet_display(int display)
{
    static const uint8_t greeting[12] = {'l', 0, 11};
    static const uint8_t query[16] = {X_QUERY_EXTENSION, 0, 4, 0, 5, 0, 0, 0, 'X', 'T', 'E', 'S', 'T'};
    uint8_t reply[32], rest[4 * UINT16_MAX];
    struct sockaddr_un address = {AF_UNIX, "/tmp/.X11-unix/X0"};
    bool ok = connect(display, &address, sizeof address) == 0 &&
              ask(display, greeting, sizeof greeting, reply, 8) && reply[0] == 1 &&
              ask(display, "", 0, rest, 4 * (size_t)(reply[6] | reply[7] << 8)) &&
              ask(display, query, sizeof query, reply, sizeof reply);

    return ok && reply[8] ? reply[9] : 0;
}

int errand_touch(char **arguments)
{
    int display = socket(AF_UNIX, SOCK_STREAM, 0);
    uint8_t extension = greet_display(display), reply[32];

    for (; extension && arguments[0] && arguments[1] && arguments[2]; arguments += 3) {
        long type = strtol(arguments[0], NULL, 10), first = strtol(arguments[1], NULL, 10);
        struct {
            uint8_t extension, request;
            uint16_t words;
            uint8_t type, detail, unused[18];
            int16_t x, y;
            uint8_t end[8];
        } input = {extension,
                   XTEST_FAKE_INPUT,
                   sizeof input / 4,
                   (uint8_t)type,
                   type == X_MOTION ? 0 : (uint8_t)first,
                   .x = (int16_t)first,
                   .y = (int16_t)strtol(arguments[2], NULL, 10)};

        write_all(display, &input, sizeof input);
    }
    /* Once this is answered, the display has taken all before it. */
    return extension && ask(display, (uint8_t[]){X_GET_INPUT_FOCUS, 0, 1, 0}, 4, reply, sizeof reply)
               ? EXIT_SUCCESS
               : complain("the display", EXIT_FAILURE);
}
