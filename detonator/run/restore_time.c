#include "detonator/run/restore_time.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "detonator/run/job.h"
#include "detonator/run/network.h"
#include "detonator/run/scratch_disk.h"
#include "images/image.h"

static bool await_reply(int channel, struct error *error)
{
    char reply;

    return (poll(&(struct pollfd){channel, POLLIN, 0}, 1, LIMIT_BOOT_SECONDS * 1000) == 1 &&
            read(channel, &reply, 1) == 1) ||
           error_set(error, "the restored guest's agent did not reply");
}

static bool restore(const char *home, const struct engine *engine, const struct stored *image,
                    const struct stored *snapshot, const struct machine_shape *shape, int tap,
                    double *seconds, struct error *error)
{
    struct machine_arguments arguments = {.shape = *shape};
    struct buffer sync = {0};
    int pair[2] = {-1, -1};

    job_add_plan(&sync, WIRE_SYNC, job_plan_own(image->manifest));

    bool ok = (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0 &&
               write_all(pair[0], sync.data, sync.length)) ||
              error_system(error, "cannot make the agent's channel");
    int64_t start = clock_steady();
    int scratch = ok ? scratch_disk_make(home, error) : -1;
    struct machine_files files = {snapshot->fds[SNAPSHOT_MEMORY],
                                  snapshot->fds[SNAPSHOT_STATE],
                                  image->fds[IMAGE_ROOT],
                                  scratch,
                                  tap,
                                  pair[1],
                                  -1,
                                  -1};
    struct role *machine = scratch >= 0 ? engine_start(engine, &arguments, 0, &files, error) : NULL;

    close_fd(&scratch);
    close_fd(&pair[1]);
    ok = machine && role_send(machine, MACHINE_RESUME, NULL, 0, error) && await_reply(pair[0], error);
    *seconds = (double)(clock_steady() - start) / (double)SECOND;
    role_end(machine);
    close_fd(&pair[0]);
    buffer_free(&sync);
    return ok;
}

bool restore_time_measure(const char *home, const struct engine *engine, const struct stored *image,
                          double *seconds, struct error *error)
{
    struct stored snapshot = {0};
    struct network_roles network = {0};
    bool has_snapshot = snapshot_obtain(&(struct snapshot_choice){home, engine, image, USUAL_MACHINE, false},
                                        &(struct progress){0}, &snapshot, error);
    struct machine_shape shape = profile_read(json_member(snapshot.manifest, "machine")).shape;
    int tap = has_snapshot
                  ? network_start(&(struct network_plan){0}, shape.texts[MACHINE_MAC], &network, error)
                  : -1;

    /* The recorder finishes its own start before the clock does. */
    sleep(1);

    bool ok = tap >= 0 && restore(home, engine, image, &snapshot, &shape, tap, seconds, error);

    role_end(network.recorder);
    stored_close(&snapshot);
    return ok;
}
