/*
 * Stands in for a role that has been taken over. It sends the supervisor the packets in the file that has
 * its own path and ".packets", each after its length in four big-endian bytes, and then waits.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/roles.h"
#include "common/limits.h"

int main(void)
{
    char *path = xasprintf("%s.packets", program_invocation_name);
    struct buffer file = {0};
    struct error error;
    bool ok = read_file(AT_FDCWD, path, 16 * MIB, &file, &error);
    struct cursor rest = buffer_cursor(&file), packet;

    while (ok && cursor_take_counted(&rest, 4, &packet))
        ok = write_all(ROLE_CONTROL_FD, packet.data, packet.left);
    buffer_free(&file);
    free(path);
    return ok ? pause() : EXIT_FAILURE;
}
