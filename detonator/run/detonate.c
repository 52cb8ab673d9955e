#include "detonator/run/detonate.h"

#include <string.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "detonator/run/folder.h"
#include "detonator/run/job.h"
#include "detonator/run/snapshot.h"
#include "detonator/run/watch.h"
#include "images/image.h"

struct run {
    const struct run_request *request;
    const struct engine *engine;
    struct submission submission;
    struct stored image, snapshot;
    struct run_folder folder;
};

static void record_sample(json_object *sample, const struct submission *submission)
{
    const struct buffer *content = &submission->sample.content;

    json_put_bytes(sample, "name", submission->sample.name);
    json_put_text(sample, "sha256", digest_with("SHA256", content->data, content->length).hex);
    json_put_bytes(sample, "type", submission->type);
    json_put(sample, "adapted", json_bytes_list(&submission->adapted));
}

static void record_options(json_object *options, const struct run *run)
{
    const struct run_request *request = run->request;

    json_put(options, "arguments", json_bytes_list(&request->arguments));
    json_put(options, "env", json_bytes_list(&request->variables));
    json_put_text(options, "net", request->net);
    json_put_text(options, "user", request->user);
    json_put_int(options, "timeout", request->timeout);
    json_put_int(options, "guest_time", request->guest_time);
    json_put(options, "clock", request->clock ? json_object_new_int64(request->clock) : NULL);
    json_put_bytes(options, "stdin", run->submission.input.name);

    json_object *companions = json_put(options, "with", json_object_new_array());

    for (size_t i = 0; i < run->submission.companion_count; i++) {
        const char *name = run->submission.companions[i].name;

        json_append(companions, json_bytes(name, strlen(name)));
    }
}

static json_object *begin_record(const struct run *run)
{
    json_object *record = json_object_new_object();

    json_put_int(record, "format", RUN_FORMAT);
    json_put_text(record, "version", DETONATOR_VERSION);
    json_put_int(record, "date", clock_read(CLOCK_REALTIME));
    record_sample(json_put(record, "sample", json_object_new_object()), &run->submission);
    record_options(json_put(record, "options", json_object_new_object()), run);
    json_put_text(record, "engine", run->engine->name);

    json_object *image = json_put(record, "image", json_object_new_object());

    json_share(image, "name", run->image.manifest);
    json_share(image, "digest", run->image.manifest);
    json_share(image, "files", run->image.manifest);
    json_put_text(record, "snapshot", json_text(run->snapshot.manifest, "digest"));
    return record;
}

static bool run_guest(const struct run *run, struct error *error)
{
    const struct run_request *request = run->request;
    struct guest_plan plan = {.engine = run->engine,
                              .image = &run->image,
                              .memory = run->snapshot.fds[SNAPSHOT_MEMORY],
                              .state = run->snapshot.fds[SNAPSHOT_STATE],
                              .events = run->folder.events,
                              .capture = run->folder.capture};
    json_object *record = begin_record(run);
    int64_t start = clock_steady();
    struct guest guest;
    struct error ignored;
    bool ok = guest_start(&guest, plan, error);

    if (ok) {
        job_add_sync(&guest.outbox, request->clock ? request->clock : clock_read(CLOCK_REALTIME));
        job_add_sample(&guest.outbox, request, &run->submission);
        ok = watch_guest(&guest, request, record, error);
    }
    json_put_int(record, "wall_time", clock_steady() - start);
    ok = write_file(run->folder.fd, RUN_CONSOLE, guest.console.data, guest.console.length,
                    ok ? error : &ignored) &&
         ok && json_write(run->folder.fd, RUN_RECORD, record, error);
    guest_close(&guest);
    json_object_put(record);
    return ok || error_prefix(error, "the run in %s failed", run->folder.path);
}

char *detonate(const struct run_request *request, const struct progress *progress, struct error *error)
{
    struct run run = {.request = request, .folder = RUN_FOLDER_CLOSED};
    bool ok = submission_read(request, &run.submission, error) &&
              (run.engine = engine_choose(request->engine, error)) &&
              image_obtain(request->home, request->image, IMAGE_AS_BUILT, progress, &run.image, error) &&
              submission_examine(&run.submission, error) &&
              snapshot_obtain(request->home, run.engine, &run.image, progress, &run.snapshot, error) &&
              run_folder_create(&run.folder, request, &run.submission, error) && run_guest(&run, error);
    char *path = ok ? xstrdup(run.folder.path) : NULL;

    run_folder_close(&run.folder);
    stored_close(&run.snapshot);
    stored_close(&run.image);
    submission_free(&run.submission);
    return path;
}
