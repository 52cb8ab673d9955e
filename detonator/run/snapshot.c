#include "detonator/run/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"
#include "detonator/run/bait.h"
#include "detonator/run/guest.h"
#include "detonator/run/job.h"
#include "images/image.h"

static const char *const snapshot_files[] = {"memory", "state", NULL};

struct build {
    struct guest_plan plan;
    const struct progress *progress;
    char *path, *log;
    struct digest key;
};

static bool wait_while_up(struct guest *guest, int64_t deadline, struct error *error)
{
    return guest_wait(guest, deadline, error) &&
           (guest->condition == GUEST_UP || error_set(error, "%s", guest->reason)) &&
           (clock_steady() < deadline ||
            error_set(error, "the guest was not ready in %d s", LIMIT_BOOT_SECONDS));
}

static bool send_ready_script(struct guest *guest, json_object *manifest, struct error *error)
{
    char script[LIMIT_ARGUMENT_BYTES + 1] = "";

    if (pread(guest->plan.image->fds[IMAGE_READY], script, LIMIT_ARGUMENT_BYTES, 0) < 0)
        return error_system(error, "cannot read the image's ready script");
    job_add_sync(&guest->outbox, clock_read(CLOCK_REALTIME), NULL);
    bait_plant(&guest->outbox, guest->plan.image->manifest, manifest);
    job_add_script(&guest->outbox, guest->plan.image->manifest, script);
    return true;
}

static bool bring_to_rest(struct guest *guest, json_object *manifest, struct error *error)
{
    int64_t deadline = clock_steady() + LIMIT_BOOT_SECONDS * SECOND;
    bool ok = true;

    while (ok && !guest->greetings)
        ok = wait_while_up(guest, deadline, error);
    ok = ok && send_ready_script(guest, manifest, error);
    while (ok && !guest->status.last)
        ok = wait_while_up(guest, deadline, error);
    /* An image with no shell needs no preparing. */
    return ok &&
           (guest->status.wait_status == 0 || guest->status.start_error == ENOENT ||
            error_set(error, "the image's ready script failed")) &&
           guest_command(guest, MACHINE_HOLD, NULL, 0, error) &&
           guest_command(guest, MACHINE_SAVE, NULL, 0, error);
}

static bool boot_and_save(const struct build *build, json_object *manifest, struct error *error)
{
    struct guest guest;
    struct error ignored;
    bool ok = guest_start(&guest, build->plan, error) && bring_to_rest(&guest, manifest, error);

    write_file(AT_FDCWD, build->log, guest.console.data, guest.console.length, &ignored);
    if (!ok && guest.console.length) {
        struct error cause = *error;
        char *last = text_last_line(buffer_text(&guest.console));

        error_set(error, "%s (its console is in %s, and ends: %.150s)", cause.message, build->log, last);
        free(last);
    }
    guest_close(&guest);
    return ok;
}

/* Pages of zeros, which most of a fresh guest's are, become holes. */
static bool copy_sparsely(int from, const char *folder, const char *name, struct error *error)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool ok = extent_store((struct extent){from, 0, (size_t)lseek(from, 0, SEEK_END)}, AT_FDCWD, path, error);

    free(path);
    return ok;
}

/* The machine writes to memory alone, so it never holds a descriptor that can change a stored file. */
static bool build_files(void *context, const char *folder, json_object *manifest, const char *why,
                        struct error *error)
{
    struct build *build = context;
    struct guest_plan *plan = &build->plan;
    off_t size = json_int(plan->image->manifest, "memory_mib") * (off_t)MIB;

    progress_say(build->progress, "booting the image on the %s engine to take its snapshot, since %s",
                 plan->engine->name, why);
    json_set_text(manifest, "image", json_text(plan->image->manifest, "digest"));
    plan->memory = memfd_create("memory", MFD_CLOEXEC);
    plan->state = memfd_create("state", MFD_CLOEXEC);

    bool ok = ((plan->memory >= 0 && plan->state >= 0 && ftruncate(plan->memory, size) == 0) ||
               error_system(error, "cannot make the guest's memory")) &&
              boot_and_save(build, manifest, error) &&
              copy_sparsely(plan->memory, folder, snapshot_files[SNAPSHOT_MEMORY], error) &&
              copy_sparsely(plan->state, folder, snapshot_files[SNAPSHOT_STATE], error);

    close_fd(&plan->state);
    close_fd(&plan->memory);
    return ok || error_prefix(error, "cannot take a snapshot");
}

/* Call forget whether or not this fails. */
static bool locate(struct build *build, const char *home, const struct engine *engine,
                   const struct stored *image, struct error *error)
{
    build->plan = (struct guest_plan){.engine = engine, .image = image, .boot = true};
    build->path = xasprintf("%s/snapshots/%s-%s", home, json_text(image->manifest, "label"), engine->name);
    build->log = xasprintf("%s.log", build->path);
    if (!engine_identify(engine, &build->key, error))
        return false;

    char *all = xasprintf("%s %s %s %ld", build->key.hex, bait_version().hex,
                          json_text(image->manifest, "digest"), json_int(image->manifest, "memory_mib"));

    build->key = digest_of_text(all);
    free(all);
    return true;
}

static void forget(struct build *build)
{
    free(build->log);
    free(build->path);
}

bool snapshot_obtain(const char *home, const struct engine *engine, const struct stored *image,
                     const struct progress *progress, struct stored *snapshot, struct error *error)
{
    struct build build = {.progress = progress};
    bool ok =
        locate(&build, home, engine, image, error) &&
        store_obtain(&(struct store_item){build.path, build.key.hex, snapshot_files},
                     &(struct store_builder){build_files, &build, false, progress, NULL}, snapshot, error);

    forget(&build);
    return ok;
}

bool snapshot_verify(const char *home, const struct engine *engine, const struct stored *image,
                     struct error *error)
{
    struct build build = {0};
    struct stored snapshot = {0};
    bool ok = locate(&build, home, engine, image, error) &&
              store_open(&(struct store_item){build.path, build.key.hex, snapshot_files}, STORE_HASH_ALL,
                         &snapshot, error);

    stored_close(&snapshot);
    forget(&build);
    return ok;
}
