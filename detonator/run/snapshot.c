#include "detonator/run/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/stored/pages.h"
#include "common/text.h"
#include "detonator/run/bait.h"
#include "detonator/run/job.h"
#include "images/image.h"

static const char *const snapshot_files[] = {STORE_SPARSE_FILE, "state", NULL};

struct build {
    const struct snapshot_choice *choice;
    struct guest_plan plan;
    const struct progress *progress;
    char *path, *log;
    char *variants; /* a pattern for the folders of the machines that are not the usual one */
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
    job_add_plan(&guest->outbox, WIRE_SYNC, job_plan_own(guest->plan.image->manifest));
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
    if (!guest->plan.profile.inside.waits) {
        ok = ok && send_ready_script(guest, manifest, error);
        while (ok && !guest->status.last)
            ok = wait_while_up(guest, deadline, error);
        /* An image with no shell needs no preparing. */
        ok = ok && (guest->status.wait_status == 0 || guest->status.start_error == ENOENT ||
                    error_set(error, "the image's ready script failed"));
    }
    return ok && guest_command(guest, MACHINE_HOLD, -1, error) &&
           guest_command(guest, MACHINE_SAVE, -1, error);
}

static bool blank_memory(const struct guest_plan *plan, struct error *error)
{
    int fd = plan->snapshot->fds[SNAPSHOT_MEMORY];

    return (plan->snapshot->fds[SNAPSHOT_STATE] >= 0 && ftruncate(fd, 0) == 0 &&
            ftruncate(fd, (off_t)(plan->profile.shape.memory_mib * MIB)) == 0) ||
           error_system(error, "cannot make the guest's memory");
}

static bool boot_and_save(const struct build *build, json_object *manifest, struct error *error)
{
    struct guest guest;
    struct error ignored;

    if (!blank_memory(&build->plan, error))
        return false;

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

/* A submitter chooses the machine, so only those that were used last are kept. */
static void remove_old_variants(const struct build *build)
{
    glob_t found = {0};
    const char *oldest = NULL;
    time_t date = 0;
    struct stat status;

    glob(build->variants, GLOB_ONLYDIR, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (stat(found.gl_pathv[i], &status) == 0 && (!oldest || status.st_mtime < date)) {
            oldest = found.gl_pathv[i];
            date = status.st_mtime;
        }
    if (oldest && found.gl_pathc >= LIMIT_SNAPSHOT_VARIANTS)
        FOR_EACH_WORD (ending, "", ".log", ".lock") {
            char *path = xasprintf("%s%s", oldest, ending);

            remove_tree(path, &(struct error){0});
            free(path);
        }
    globfree(&found);
}

/* The machine writes to memory alone, so it never holds a descriptor that can change a stored file. */
static bool build_files(void *context, const char *path, json_object *manifest, const char *why,
                        struct error *error)
{
    struct build *build = context;
    const struct snapshot_choice *choice = build->choice;
    struct stored files = {.fds = {memfd_create("memory", MFD_CLOEXEC), memfd_create("state", MFD_CLOEXEC)}};
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    build->plan = (struct guest_plan){.engine = choice->engine,
                                      .image = choice->image,
                                      .profile = profile_make(choice->machine),
                                      .start = MACHINE_BOOT,
                                      .snapshot = &files};
    build->plan.profile.inside.waits = choice->is_for_reboot;
    progress_say(build->progress, "booting the image on the %s engine to take its snapshot%s, since %s",
                 choice->engine->name,
                 choice->is_for_reboot ? " for reboots"
                 : build->variants     ? " on this machine"
                                       : "",
                 why);
    json_set_text(manifest, "image", json_text(choice->image->manifest, "digest"));
    json_set(manifest, "machine", profile_describe(&build->plan.profile.choice));
    if (build->variants)
        remove_old_variants(build);

    bool ok = boot_and_save(build, manifest, error);

    /* Under nested virtualisation, a sound image's kernel has been seen to do this. No sample has run yet. */
    if (!ok && strstr(error->message, "Fatal exception")) {
        progress_say(build->progress, "booting it once more, since %s", error->message);
        ok = boot_and_save(build, manifest, error);
    }
    for (size_t i = 0; snapshot_files[i]; i++) {
        ok = ok && pages_copy(files.fds[i], folder, snapshot_files[i], error);
        close_fd(&files.fds[i]);
    }
    close_fd(&folder);
    return ok || error_prefix(error, "cannot take a snapshot");
}

static char *name_machine(struct machine_choice machine, bool is_for_reboot)
{
    return xasprintf("%s %u %u %u %d", machine.profile, machine.cpus, machine.memory_mib, machine.seed,
                     is_for_reboot);
}

/* Call forget whether or not this fails. */
static bool locate(struct build *build, struct error *error)
{
    const struct snapshot_choice *choice = build->choice;
    json_object *image = choice->image->manifest;
    char *machine = name_machine(choice->machine, choice->is_for_reboot),
         *usual = name_machine(USUAL_MACHINE, false);
    char *start =
        xasprintf("%s/snapshots/%s-%s", choice->home, json_text(image, "label"), choice->engine->name);
    bool ok = engine_identify(choice->engine, &build->key, error);
    char *all =
        xasprintf("%s %s %s %s", build->key.hex, bait_version().hex, json_text(image, "digest"), machine);

    build->variants = text_is(machine, usual) ? NULL : xasprintf("%s+????????", start);
    build->path = build->variants ? xasprintf("%s+%.8s", start, digest_of_text(machine).hex) : xstrdup(start);
    build->log = xasprintf("%s.log", build->path);
    build->key = digest_of_text(all);
    free(all);
    free(start);
    free(usual);
    free(machine);
    return ok;
}

static void forget(struct build *build)
{
    free(build->variants);
    free(build->log);
    free(build->path);
}

bool snapshot_obtain(const struct snapshot_choice *choice, const struct progress *progress,
                     struct stored *snapshot, struct error *error)
{
    struct build build = {.choice = choice, .progress = progress};
    bool ok =
        locate(&build, error) &&
        store_obtain(&(struct store_item){build.path, build.key.hex, snapshot_files},
                     &(struct store_builder){build_files, &build, false, progress, NULL}, snapshot, error);

    if (ok && build.variants)
        utimensat(AT_FDCWD, build.path, NULL, 0);
    forget(&build);
    return ok;
}

bool snapshot_verify(const struct snapshot_choice *choice, struct error *error)
{
    struct build build = {.choice = choice};
    struct stored snapshot = {0};
    bool ok =
        locate(&build, error) && store_open(&(struct store_item){build.path, build.key.hex, snapshot_files},
                                            STORE_HASH_ALL, &snapshot, error);

    stored_close(&snapshot);
    forget(&build);
    return ok;
}
