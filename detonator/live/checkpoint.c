#include "detonator/live/checkpoint.h"

#include <fcntl.h>
#include <string.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "common/stored/pages.h"
#include "detonator/live/base.h"
#include "detonator/run/job.h"
#include "detonator/run/reboot.h"
#include "detonator/run/record.h"
#include "images/image.h"

#define MOST_COUNT (INT64_C(1) << 60)

enum {
    FILE_STATE,
    FILE_PAGES,
    FILE_SCRATCH,
    FILES
};

static const char *const file_names[FILES] = {CHECKPOINT_FILES};

bool checkpoint_copy_evidence(struct live *live, const char *path, struct error *error)
{
    json_object *record = watch_describe(&live->watch);
    bool ok = run_folder_copy(live->run.path, path, error);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    json_set_int(record, "wall_time", json_int(record, "wall_time") + clock_steady() - live->born);
    ok = ok && write_file(folder, RUN_CONSOLE, live->guest.console.data, live->guest.console.length, error) &&
         json_write(folder, RUN_RECORD, record, error);
    close_fd(&folder);
    json_object_put(record);
    return ok;
}

static json_object *describe_boots(const struct wire_status *before)
{
    json_object *boots = json_object_new_object();

    json_set_int(boots, "time", (int64_t)before->time);
    json_set_int(boots, "started", (int64_t)before->started);
    json_set_int(boots, "wait_status", before->wait_status);
    json_set_int(boots, "events_lost", (int64_t)before->events_lost);
    json_set_int(boots, "skips", (int64_t)before->skips);
    json_set_int(boots, "skipped", (int64_t)before->skipped);
    json_set_int(boots, "files_omitted", before->files_omitted);
    json_set_int(boots, "dumps_omitted", before->dumps_omitted);
    return boots;
}

static uint64_t count_of(json_object *boots, const char *key)
{
    return (uint64_t)json_int(boots, key) % MOST_COUNT;
}

static struct wire_status read_boots(json_object *boots)
{
    return (struct wire_status){.time = count_of(boots, "time"),
                                .started = count_of(boots, "started"),
                                .wait_status = (int32_t)json_int(boots, "wait_status"),
                                .events_lost = count_of(boots, "events_lost"),
                                .skips = count_of(boots, "skips"),
                                .skipped = count_of(boots, "skipped"),
                                .files_omitted = (uint32_t)count_of(boots, "files_omitted"),
                                .dumps_omitted = (uint32_t)count_of(boots, "dumps_omitted")};
}

static json_object *describe(const struct live *live)
{
    const struct guest_plan *plan = &live->guest.plan;
    json_object *checkpoint = json_object_new_object();

    json_set_int(checkpoint, "format", LIVE_FORMAT);
    json_set_int(checkpoint, "protocol", WIRE_VERSION);
    json_set_text(checkpoint, "engine", plan->engine->name);
    json_set_text(checkpoint, "snapshot", json_text(plan->snapshot->manifest, "digest"));
    json_set(checkpoint, "image", json_object_get(plan->image->manifest));
    json_set(checkpoint, "settings", json_object_get(live->terms.settings));
    json_set(checkpoint, "earlier_boots", describe_boots(&plan->before));
    json_set_text(checkpoint, "authority", json_text(live->network.authority.manifest, "digest"));
    return checkpoint;
}

static bool save_machine(struct live *live, int folder, struct error *error)
{
    struct guest *guest = &live->guest;
    int fds[FILES];
    bool ok = true;

    for (size_t i = 0; i < FILES; i++) {
        fds[i] = openat(folder, file_names[i], O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
        ok = ok && (fds[i] >= 0 || error_system(error, "cannot write the checkpoint"));
    }
    if (ok && !guest_command(guest, MACHINE_CHECKPOINT, fds[FILE_STATE], error)) {
        live->has_fault = true;
        live->fault = *error;
        ok = false;
    }
    ok = ok && ram_save(guest_ram(guest), fds[FILE_PAGES], error) &&
         ((pages_read(guest->scratch, pages_to_packed(&fds[FILE_SCRATCH])) &&
           pages_end_packed(fds[FILE_SCRATCH])) ||
          error_system(error, "cannot save the scratch disk"));
    for (size_t i = 0; i < FILES; i++)
        close_fd(&fds[i]);
    return ok;
}

bool checkpoint_write(struct live *live, const char *path, struct error *error)
{
    const struct guest_plan *plan = &live->guest.plan;
    json_object *checkpoint = describe(live);
    char *run = xasprintf("%s/" PLACE_RUN, path);
    bool ok = checkpoint_copy_evidence(live, run, error);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    ok = ok && base_keep(plan->home, checkpoint, plan->snapshot->fds[SNAPSHOT_MEMORY], plan->image, error) &&
         save_machine(live, folder, error) && json_write(folder, CHECKPOINT_RECORD, checkpoint, error);
    close_fd(&folder);
    free(run);
    json_object_put(checkpoint);
    return ok;
}

static bool flush(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fsync(fd) == 0 || error_system(error, "cannot write %s to the disk", path);

    close_fd(&fd);
    return ok;
}

/* Every file is set going first, so that they share the waiting. */
bool checkpoint_publish(const char *staging, const char *path, struct error *error)
{
    struct strings files = {0};
    char *above = path_beside(path, ".");
    bool ok = list_files(staging, &files, error);

    for (size_t i = 0; ok && i < files.count; i++) {
        int fd = open(files.items[i], O_RDONLY | O_CLOEXEC);

        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        close_fd(&fd);
    }
    for (size_t i = 0; ok && i < files.count; i++)
        ok = flush(files.items[i], error);
    ok = ok &&
         (rename(staging, path) == 0 || renameat2(AT_FDCWD, staging, AT_FDCWD, path, RENAME_EXCHANGE) == 0 ||
          error_system(error, "cannot write %s", path)) &&
         flush(above, error);
    free(above);
    strings_free(&files);
    return ok;
}

static bool take_evidence(struct live *live, int folder, struct error *error)
{
    const struct run_request *request = live->terms.request;
    char *from = xasprintf("%s/" PLACE_RUN, live->terms.checkpoint), *to = place_path(live->place, PLACE_RUN);
    bool ok = (live->record = json_read(folder, PLACE_RUN "/" RUN_RECORD, error)) &&
              (json_object_is_type(json_member(live->record, "options"), json_type_object) ||
               error_refuse(error, "the checkpoint's " RUN_RECORD " is damaged")) &&
              run_folder_copy(from, to, error) &&
              run_folder_reopen(&live->run, to, request->net == NET_SIMULATED, error);

    if (ok) {
        record_set_conditions(json_member(live->record, "options"), request);
        json_set(live->record, "responses", json_object_get(live->network.responses.rules));
    }
    free(to);
    free(from);
    return ok;
}

static bool map_part(int folder, const char *name, struct cursor *bytes, struct error *error)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    bool ok =
        fd >= 0 ? map_file(fd, bytes, error) : error_system(error, "cannot read the checkpoint's %s", name);

    close_fd(&fd);
    return ok;
}

static bool start_machine(struct live *live, json_object *checkpoint, int folder, struct error *error)
{
    const struct run_request *request = live->terms.request;
    struct guest_plan plan = {.home = request->home,
                              .engine = engine_choose(json_text(checkpoint, "engine"), error),
                              .image = &live->image,
                              .profile = profile_read(json_member(live->record, "machine")),
                              .cap = profile_cap(request, live->image.manifest),
                              .start = MACHINE_RESTORE_CHECKPOINT,
                              .real_time = request->real_time,
                              .snapshot = &live->snapshot,
                              .before = read_boots(json_member(checkpoint, "earlier_boots")),
                              .network = &live->network,
                              .folder = &live->run};
    int *state = &live->snapshot.fds[SNAPSHOT_STATE];
    bool ok = plan.engine && map_part(folder, file_names[FILE_PAGES], &plan.pages, error) &&
              map_part(folder, file_names[FILE_SCRATCH], &plan.scratch, error) &&
              ((*state = openat(folder, file_names[FILE_STATE], O_RDONLY | O_CLOEXEC)) >= 0 ||
               error_system(error, "cannot read the checkpoint's state"));

    live->has_guest = ok;
    ok = ok && guest_start(&live->guest, plan, error);
    unmap_file(plan.scratch);
    unmap_file(plan.pages);
    return ok;
}

static void wake(struct live *live, json_object *checkpoint)
{
    const struct run_request *request = live->terms.request;
    struct guest *guest = &live->guest;
    struct wire_sync plan =
        reboot_trim_plan(job_plan(request, live->image.manifest, request->clock), live->record);

    read_file(live->run.fd, RUN_CONSOLE, LIMIT_CONSOLE_BYTES, &guest->console, &(struct error){0});
    if (guest->console.length > LIMIT_CONSOLE_BYTES)
        buffer_clear(&guest->console);
    if (!json_text_is(checkpoint, "authority", json_text(live->network.authority.manifest, "digest")))
        job_add_authority(&guest->outbox, &live->network.certificate);
    guest->date = request->clock ?: json_int(json_member(live->record, "options"), "clock") ?: json_int(live->record, "date");
    guest->dated = request->clock ? 0 : json_int(live->record, "guest_started");
    plan.prolongs = live->terms.prolongs;
    job_add_plan(&guest->outbox, WIRE_WAKE, plan);
}

bool checkpoint_restore(struct live *live, struct error *error)
{
    int folder = open(live->terms.checkpoint, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    json_object *checkpoint = place_read(folder, CHECKPOINT_RECORD, error);
    bool ok =
        checkpoint &&
        (json_int(checkpoint, "protocol") == WIRE_VERSION ||
         error_refuse(error,
                      "the checkpoint's agent speaks version %ld of the protocol, and this version speaks %d",
                      json_int(checkpoint, "protocol"), WIRE_VERSION)) &&
        base_open(live->place->home, checkpoint, &live->snapshot, &live->image, error) &&
        take_evidence(live, folder, error) && start_machine(live, checkpoint, folder, error);

    if (ok)
        wake(live, checkpoint);
    json_object_put(checkpoint);
    close_fd(&folder);
    return ok;
}
