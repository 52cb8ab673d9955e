/*
 * Drives an engine's clock commands, which no command of detonator's reaches.
 *
 *   hold-and-advance HOME ENGINE SCRIPT HOLD_SECONDS ADVANCE_SECONDS
 *
 * Runs the script in a guest, holding it once on the way. Prints how long it took in nanoseconds, by the
 * guest's clock and by the host's.
 */
#include <stdio.h>
#include <unistd.h>

#include "common/clock.h"
#include "detonator/run/guest.h"
#include "detonator/run/job.h"
#include "detonator/run/snapshot.h"
#include "images/image.h"

static bool wait_a_moment(struct guest *guest, struct error *error)
{
    return guest_wait(guest, clock_steady() + SECOND, error) &&
           (guest->condition == GUEST_UP || error_set(error, "%s", guest->reason));
}

static bool interrupt_script(struct guest *guest, const char *script, unsigned hold, int64_t advance,
                             struct error *error)
{
    bool ok = true;

    job_add_sync(&guest->outbox, clock_read(CLOCK_REALTIME), false);
    while (ok && !guest->greetings)
        ok = wait_a_moment(guest, error);

    int64_t start = clock_steady();

    job_add_script(&guest->outbox, script);
    while (ok && !(guest->status.processes && guest->status.idle))
        ok = wait_a_moment(guest, error);
    ok = ok && guest_command(guest, MACHINE_HOLD, NULL, 0, error) && sleep(hold) == 0 &&
         (!advance || guest_command(guest, MACHINE_ADVANCE, &advance, sizeof advance, error)) &&
         guest_command(guest, MACHINE_RESUME, NULL, 0, error);
    while (ok && !guest->status.last)
        ok = wait_a_moment(guest, error);
    printf("%llu %ld\n", guest->status.time - guest->status.started, clock_steady() - start);
    return ok;
}

int main(int argc, char **argv)
{
    const struct progress silent = {0};
    struct stored image = {0}, snapshot = {0};
    struct error error = {.message = "wrong usage"};
    struct guest guest = {.channel = -1};
    const struct engine *engine = argc == 6 ? engine_choose(argv[2], &error) : NULL;
    bool ok = engine && image_obtain(argv[1], IMAGE_DEFAULT, IMAGE_AS_BUILT, &silent, &image, &error) &&
              snapshot_obtain(argv[1], engine, &image, &silent, &snapshot, &error) &&
              guest_start(&guest,
                          (struct guest_plan){.engine = engine,
                                              .image = &image,
                                              .memory = snapshot.fds[SNAPSHOT_MEMORY],
                                              .state = snapshot.fds[SNAPSHOT_STATE]},
                          &error) &&
              interrupt_script(&guest, argv[3], (unsigned)strtoul(argv[4], NULL, 10),
                               strtol(argv[5], NULL, 10) * SECOND, &error);

    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    guest_close(&guest);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
