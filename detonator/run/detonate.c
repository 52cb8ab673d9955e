#include "detonator/run/detonate.h"

#include <unistd.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "detonator/intake/scripts.h"
#include "detonator/run/choice.h"
#include "detonator/run/folder.h"
#include "detonator/run/image_cache.h"
#include "detonator/run/job.h"
#include "detonator/run/record.h"
#include "detonator/run/snapshot.h"
#include "detonator/run/watch.h"
#include "images/image.h"
#include "images/image_store.h"

struct run {
    const struct run_request *request;
    const struct progress *progress;
    struct submission submission;
    struct examination examination;
    struct archive archive;
    size_t chosen[LIMIT_ENTRIES], chosen_count;
    struct network_plan network;
    struct image_cache image_cache;
    struct planned {
        struct examination of_member, *examination;
        const struct prepared_image *prepared_image;
    } planned[LIMIT_ENTRIES];
    char *path;
};

/* It ended by itself with an error, and did nothing but start. */
static bool has_failed_at_once(const struct guest *guest)
{
    return guest->status.last && !guest->status.processes && guest->status.wait_status > 0 &&
           guest->receiver_totals.deeds <= 1 && !guest->status.events_lost;
}

static bool run_guest(const struct run *run, const struct prepared_image *prepared_image,
                      const struct execution *execution, const struct run_folder *folder, json_object *record,
                      bool *failed_at_once, struct error *error)
{
    const struct run_request *request = run->request;
    struct guest_plan plan = {.home = request->home,
                              .engine = run->image_cache.engine,
                              .image = &prepared_image->image,
                              .real_time = request->real_time,
                              .memory = prepared_image->snapshot.fds[SNAPSHOT_MEMORY],
                              .state = prepared_image->snapshot.fds[SNAPSHOT_STATE],
                              .network = &run->network,
                              .folder = folder};
    int64_t start = clock_steady();
    struct guest guest;
    struct error ignored;
    bool ok = guest_start(&guest, plan, error);

    if (request->task && !execution->member)
        progress_say(run->progress, "running in the guest");
    image_store_count_use(request->home, prepared_image->image.manifest);
    json_set_text(record, "snapshot", json_text(prepared_image->snapshot.manifest, "digest"));
    json_share(record, "bait", prepared_image->snapshot.manifest);
    json_set(record, "responses", json_object_get(run->network.responses.rules));
    if (ok) {
        job_add_sync(&guest.outbox, request->clock ? request->clock : json_int(record, "date"), request);
        job_add_authority(&guest.outbox, &run->network.certificate);
        job_add_execution(&guest.delivery, execution);
        ok = watch_guest(&guest, request, record, error);
    }
    json_set_int(record, "wall_time", clock_steady() - start);
    ok = write_file(folder->fd, RUN_CONSOLE, guest.console.data, guest.console.length,
                    ok ? error : &ignored) &&
         ok;
    *failed_at_once = ok && has_failed_at_once(&guest);
    guest_close(&guest);
    return ok;
}

static void record_no_run(const char *obstacle, json_object *record)
{
    json_set_text(record, "outcome", OUTCOME_NOT_EXECUTED);
    json_set_bytes(record, "reason", obstacle);
    json_set_int(record, "wait_status", -1);
}

/* A mere guess is not worth the building of an image. */
static bool can_try(const struct run *run, const struct examination *examination)
{
    enum platform platform = examination->traits.platform;
    struct error ignored;

    return image_runs(&run->image_cache.by_platform->image, platform) ||
           image_check_built(run->request->home, image_for(platform), &ignored);
}

static bool run_again(struct run *run, const struct execution *first, struct examination *examination,
                      const struct run_folder *folder, json_object **record, bool *failed_at_once,
                      struct error *error)
{
    const struct prepared_image *prepared_image = image_cache_prepare(&run->image_cache, examination, error);
    struct execution execution = *first;

    if (!prepared_image || !run_folder_empty(folder, error))
        return false;
    execution.examination = examination;
    execution.image = prepared_image->image.manifest;
    json_object_put(*record);
    *record = record_begin(&execution, run->image_cache.engine->name);
    return run_guest(run, prepared_image, &execution, folder, *record, failed_at_once, error);
}

/* For a script that failed at once in the language that was guessed. If it does so in all, the first stands.
 */
static bool try_next_guesses(struct run *run, const struct execution *first, const struct run_folder *folder,
                             json_object **record, struct error *error)
{
    const struct submitted_file *file = first->member ? &first->member->file : &run->submission.sample;
    bool ok = true, failed = true, has_next = true, was_replaced = false;

    for (size_t guess = 1; ok && failed && guess <= SCRIPT_LANGUAGES && (has_next || was_replaced); guess++) {
        struct examination examination = {0};
        bool is_last = !has_next;

        ok = examine(&run->submission, file, NULL, is_last ? 0 : guess, &examination, error);
        if (ok && can_try(run, &examination)) {
            ok = run_again(run, first, &examination, folder, record, &failed, error);
            was_replaced = !is_last;
        }
        has_next = !is_last && examination.traits.has_next_guess;
        examination_free(&examination);
    }
    return ok;
}

/* Sets `record` to the contents of run.json once there is evidence, whether or not it fails after that. */
static bool execute(struct run *run, size_t index, struct run_folder *folder, const char *path,
                    json_object **record, struct error *error)
{
    const struct archive_member *member =
        run->chosen_count ? &run->archive.members[run->chosen[index]] : NULL;
    const struct examination *examination = run->planned[index].examination;
    const struct prepared_image *prepared_image = run->planned[index].prepared_image;
    struct execution execution = {
        run->request, &run->submission, run->examination.type,         &run->archive,
        member,       examination,      prepared_image->image.manifest};

    if (member && (run->chosen_count > 1 || run->request->task))
        progress_say(run->progress, "running member %zu of %zu: %s", index + 1, run->chosen_count,
                     member->full_path);

    bool ok = run_folder_create(folder, path, &execution, error), failed_at_once = false;

    *record = ok ? record_begin(&execution, run->image_cache.engine->name) : NULL;
    if (ok && examination->obstacle)
        record_no_run(examination->obstacle, *record);
    else if (ok)
        ok = run_guest(run, prepared_image, &execution, folder, *record, &failed_at_once, error);
    return failed_at_once && examination->traits.has_next_guess
               ? try_next_guesses(run, &execution, folder, record, error)
               : ok;
}

static bool keep_other_members(const struct run *run, const struct run_folder *folder, struct error *error)
{
    for (size_t i = 0; i < run->archive.count; i++)
        if (!run->archive.members[i].is_chosen &&
            !run_folder_keep_member(folder, &run->archive.members[i].file, error))
            return false;
    return true;
}

static void explain_failure(const struct run_folder *folder, struct error *error)
{
    struct error cause = *error;

    error_set(error, "the run in %s failed: %s%s", folder->path, cause.message,
              faccessat(folder->fd, RUN_RECORD, F_OK, 0) == 0
                  ? "; `detonator analyse` reports its evidence so far"
                  : "");
}

/*
 * The first member has the run's own folder until the analysis has found the worst. Its run.json is written
 * after those of the rest, so an interrupted run is never taken for a whole one.
 */
static bool execute_from(struct run *run, size_t index, struct error *error)
{
    char *path =
        index ? xasprintf("%s/" RUN_MEMBERS "/%zu", run->path, run->chosen[index] + 1) : xstrdup(run->path);
    struct run_folder folder = RUN_FOLDER_CLOSED;
    json_object *record;
    struct error later;
    bool ok = execute(run, index, &folder, path, &record, error) &&
              (index + 1 >= run->chosen_count || execute_from(run, index + 1, error));

    if (json_member(record, "outcome")) {
        if (!ok)
            record_failure(record, run->chosen_count > 1);
        ok = (index || keep_other_members(run, &folder, ok ? error : &later)) &&
             json_write(folder.fd, RUN_RECORD, record, ok ? error : &later) && ok;
    }
    if (!ok && !index && record && !run->request->task)
        explain_failure(&folder, error);
    json_object_put(record);
    run_folder_close(&folder);
    free(path);
    return ok;
}

static bool take_in(struct run *run, struct error *error)
{
    const struct run_request *request = run->request;

    if (!examine(&run->submission, &run->submission.sample, request->export, 0, &run->examination, error))
        return false;
    if (!run->examination.traits.is_container)
        return !request->entries.count ||
               error_refuse(error, "--entry is for archives, and %s is none", run->submission.sample.name);
    return archive_unpack(&run->submission, &request->passwords, &run->archive, error) &&
           archive_choose(&run->archive, &request->entries, run->chosen, &run->chosen_count, error);
}

/* An archive with nothing to run has one execution, for its report. */
static bool plan_executions(struct run *run, struct error *error)
{
    bool ok = image_cache_open(&run->image_cache, error);

    if (run->examination.traits.is_container && !run->chosen_count && !run->examination.obstacle)
        run->examination.obstacle =
            xstrdup(run->archive.unopened ? run->archive.unopened : "it holds no program or script");
    for (size_t i = 0; ok && (!i || i < run->chosen_count); i++) {
        struct planned *next = &run->planned[i];

        next->examination = run->chosen_count ? &next->of_member : &run->examination;
        ok = (!run->chosen_count || examine(&run->submission, &run->archive.members[run->chosen[i]].file,
                                            run->request->export, 0, next->examination, error)) &&
             (next->prepared_image = image_cache_prepare(&run->image_cache, next->examination, error));
    }
    return ok;
}

char *detonate(const struct run_request *request, const struct progress *progress, struct error *error)
{
    struct run run = {
        .request = request, .progress = progress, .image_cache = {.request = request, .progress = progress}};
    bool ok = submission_read(request, &run.submission, error) &&
              (run.image_cache.engine = engine_choose(request->engine, error)) &&
              network_plan_make(request, progress, &run.network, error) && take_in(&run, error) &&
              plan_executions(&run, error) && (run.path = run_folder_choose(request, error)) &&
              execute_from(&run, 0, error);

    image_cache_close(&run.image_cache);
    for (size_t i = 0; i < run.chosen_count; i++)
        examination_free(&run.planned[i].of_member);
    network_plan_free(&run.network);
    archive_forget(&run.archive);
    examination_free(&run.examination);
    submission_free(&run.submission);
    if (ok)
        return run.path;
    free(run.path);
    return NULL;
}
