#include <malloc.h>

#include "common/io.h"
#include "common/jail/jail.h"
#include "detonator/service/front/front.h"
#include "detonator/service/front/role.h"

static bool read_secret(int fd, struct buffer *text, struct error *error)
{
    struct cursor contents;

    if (!map_file(fd, &contents, error))
        return false;
    buffer_add(text, contents.data, contents.left);
    unmap_file(contents);
    close_fd(&fd);
    return true;
}

int main(void)
{
    static struct front front = {.control = ROLE_CONTROL_FD, .gate.lock = PTHREAD_MUTEX_INITIALIZER};
    struct error error;

    /* Each arena reserves 64 MiB of the address space, and there would be eight for each processor. */
    mallopt(M_ARENA_MAX, 2);
    if (!read_secret(FRONT_CERTIFICATE_FD, &front.certificate, &error) ||
        !read_secret(FRONT_KEY_FD, &front.key, &error) || !jail_close(ROLE_HTTP, &error) ||
        !(front_start(&front, FRONT_LISTENER_FD) || error_set(&error, "it cannot serve on its socket")))
        return jail_fail(&error);
    for (;;) {
        sleep(1);
        gate_cut_late(&front.gate);
    }
}
