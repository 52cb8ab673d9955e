/*
 * first-reply HOME ENGINE
 *
 * Prints the seconds from starting an engine's program, jail and all, to the restored agent's first reply.
 */
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "detonator/run/job.h"
#include "detonator/run/network.h"
#include "detonator/run/snapshot.h"
#include "images/image.h"

static bool time_restore(const struct engine *engine, const struct stored *image,
                         const struct stored *snapshot, int tap, struct error *error)
{
    struct buffer sync = {0};
    int pair[2];
    char reply;

    job_add_sync(&sync, clock_read(CLOCK_REALTIME), NULL);

    bool ok = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0 &&
              write_all(pair[0], sync.data, sync.length);
    int64_t start = clock_steady();
    struct role *machine =
        ok ? engine_start(
                 engine,
                 (struct machine_arguments){.memory_mib = (size_t)json_int(image->manifest, "memory_mib")},
                 &(struct machine_files){snapshot->fds[SNAPSHOT_MEMORY], snapshot->fds[SNAPSHOT_STATE],
                                         image->fds[IMAGE_ROOT], tap, pair[1], -1, -1},
                 error)
           : NULL;

    ok = machine && close(pair[1]) == 0 && role_send(machine, MACHINE_RESUME, NULL, 0, error) &&
         (read(pair[0], &reply, 1) == 1 || error_set(error, "the agent did not reply"));
    printf("%f\n", (double)(clock_steady() - start) / (double)SECOND);
    role_end(machine);
    buffer_free(&sync);
    return ok;
}

int main(int argc, char **argv)
{
    const struct progress silent = {0};
    struct stored image = {0}, snapshot = {0};
    struct network_roles network = {0};
    struct error error = {.message = "wrong usage"};
    const struct engine *engine = argc == 3 ? engine_choose(argv[2], &error) : NULL;
    int tap = engine && image_obtain(argv[1], IMAGE_DEFAULT, IMAGE_AS_BUILT, &silent, &image, &error) &&
                      snapshot_obtain(argv[1], engine, &image, &silent, &snapshot, &error)
                  ? network_start(&(struct network_plan){0}, &network, &error)
                  : -1;

    /* The recorder finishes its own start before the clock does. */
    sleep(1);
    if (tap >= 0 && time_restore(engine, &image, &snapshot, tap, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
