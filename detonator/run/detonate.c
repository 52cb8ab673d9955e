#include "detonator/run/detonate.h"

#include <unistd.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "detonator/intake/scripts.h"
#include "detonator/run/folder.h"
#include "detonator/run/outset.h"
#include "detonator/run/plan.h"
#include "detonator/run/record.h"
#include "detonator/run/spare.h"
#include "detonator/run/watch.h"

struct run {
    const struct run_request *request;
    const struct progress *progress;
    struct plan plan;
    struct network_plan network;
    struct buffer obtained;              /* what the last guest gave */
    const struct archive_member *itself; /* from plan_finish */
    char *path;
};

/* It ended by itself with an error, and did nothing but start. */
static bool has_failed_at_once(const struct guest *guest)
{
    return guest->status.last && !guest->status.processes && guest->status.wait_status > 0 &&
           guest->receiver_totals.deeds <= 1 && !guest->status.events_lost;
}

static bool run_guest(struct run *run, const struct prepared_image *prepared_image,
                      const struct execution *execution, const struct run_folder *folder, json_object *record,
                      bool *failed_at_once, struct error *error)
{
    const struct run_request *request = run->request;
    struct outset outset = {run->plan.image_cache.engine, prepared_image, &run->network, folder};
    int64_t start = clock_steady();
    struct guest_plan plan = outset_plan_guest(&outset, request);
    struct guest fresh, *guest = spare_take(request->spare, &plan) ?: &fresh;
    struct error ignored;
    bool ok = guest != &fresh || outset_start_guest(guest, &outset, execution, record, error);

    if (guest != &fresh)
        outset_give_job(guest, execution, record);
    if (request->task && !execution->member)
        progress_say(run->progress, "running in the guest");
    if (ok) {
        struct watch watch = watch_set_up(guest, request, run->progress, record);

        while (ok && !watch_is_over(&watch))
            ok = watch_step(&watch, INT64_MAX, error);
        ok = watch_end(&watch, ok, error);
    }
    json_set_int(record, "wall_time", clock_steady() - start);
    ok = write_file(folder->fd, RUN_CONSOLE, guest->console.data, guest->console.length,
                    ok ? error : &ignored) &&
         ok;
    *failed_at_once = ok && has_failed_at_once(guest);
    buffer_add(&run->obtained, buffer_text(&guest->obtained),
               execution->examination->opener ? guest->obtained.length : 0);
    guest_close(guest);
    return ok;
}

static void record_no_run(const struct plan *plan, const char *obstacle, json_object *record)
{
    json_set_text(record, "outcome", plan->is_only_read ? OUTCOME_COMPLETED : OUTCOME_NOT_EXECUTED);
    json_set_bytes(record, "reason", plan->is_only_read ? "" : obstacle);
    json_set_int(record, "wait_status", -1);
}

static bool run_again(struct run *run, const struct execution *first, struct examination *examination,
                      const struct run_folder *folder, json_object **record, bool *failed_at_once,
                      struct error *error)
{
    const struct prepared_image *prepared_image =
        image_cache_prepare(&run->plan.image_cache, examination, error);
    struct execution execution = *first;

    if (!prepared_image || !run_folder_empty(folder, error))
        return false;
    execution.examination = examination;
    execution.image = prepared_image->image.manifest;
    json_object_put(*record);
    *record = record_begin(&execution, run->plan.image_cache.engine->name);
    return run_guest(run, prepared_image, &execution, folder, *record, failed_at_once, error);
}

/* For a script that failed at once in the language that was guessed. If it does so in all, the first stands.
 */
static bool try_next_guesses(struct run *run, const struct execution *first, const struct run_folder *folder,
                             json_object **record, struct error *error)
{
    const struct submitted_file *file = first->member ? &first->member->file : &run->plan.submission.sample;
    bool ok = true, failed = true, has_next = true, was_replaced = false;

    for (size_t guess = 1; ok && failed && guess <= SCRIPT_LANGUAGES && (has_next || was_replaced); guess++) {
        struct examination examination = {0};
        bool is_last = !has_next;

        ok = examine(&run->plan.submission, file, (struct candidate){.guess = is_last ? 0 : guess},
                     &examination, error);
        /* A mere guess is not worth the building of an image. */
        if (ok && image_cache_has(&run->plan.image_cache, examination.traits.platform)) {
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
    const struct archive_member *member = plan_member(&run->plan, index);
    const struct examination *examination = run->plan.planned[index].examination;
    const struct prepared_image *prepared_image = run->plan.planned[index].prepared_image;
    struct execution execution = {
        run->request, &run->plan.submission, run->plan.examination.type,    &run->plan.archive,
        member,       examination,           prepared_image->image.manifest};

    if (member && (run->plan.choice.count > 1 || run->request->task))
        progress_say(run->progress, "running member %zu of %zu: %s", index + 1, run->plan.choice.count,
                     member->full_path);

    bool ok = run_folder_create(folder, path, &execution, error), failed_at_once = false;

    *record = ok ? record_begin(&execution, run->plan.image_cache.engine->name) : NULL;
    if (ok && examination->obstacle)
        record_no_run(&run->plan, examination->obstacle, *record);
    else if (ok)
        ok = run_guest(run, prepared_image, &execution, folder, *record, &failed_at_once, error);
    return failed_at_once && examination->traits.has_next_guess
               ? try_next_guesses(run, &execution, folder, record, error)
               : ok;
}

static void explain_failure(const struct run_folder *folder, struct error *error)
{
    struct error cause = *error;

    error_set(error, "the run in %s failed: %s%s", folder->path, cause.message,
              faccessat(folder->fd, RUN_RECORD, F_OK, 0) == 0
                  ? "; `detonator analyse` reports its evidence so far"
                  : "");
}

/* These wait for the last guest, which may have added to the tree. */
static bool write_record(struct run *run, size_t index, const struct run_folder *folder, json_object *record,
                         struct error *error)
{
    const struct archive *archive = &run->plan.archive;

    if (!index && run->itself)
        record_set_entry(record, archive, run->itself, run->itself->facts.type);
    return run_folder_keep_tree(folder, archive, !index, error) &&
           json_write(folder->fd, RUN_RECORD, record, error);
}

/*
 * The first member has the run's own folder until the analysis has found the worst. Its run.json is written
 * after those of the rest, so an interrupted run is never taken for a whole one.
 */
static bool execute_from(struct run *run, size_t index, struct error *error)
{
    struct plan *plan = &run->plan;
    char *path = index ? xasprintf("%s/" RUN_MEMBERS "/%u", run->path, plan->choice.numbers[index])
                       : xstrdup(run->path);
    struct run_folder folder = RUN_FOLDER_CLOSED;
    json_object *record;
    struct error later;
    bool ok = execute(run, index, &folder, path, &record, error) &&
              plan_extend(plan, index, folder.fd, buffer_cursor(&run->obtained), error);

    buffer_clear(&run->obtained);
    if (ok && index + 1 < plan->choice.count)
        ok = execute_from(run, index + 1, error);
    else
        run->itself = plan_finish(plan);
    if (json_member(record, "outcome")) {
        record_add_tree(record, &plan->archive);
        if (!ok)
            record_failure(record, plan->choice.count > 1);
        ok = write_record(run, index, &folder, record, ok ? error : &later) && ok;
    }
    if (!ok && !index && record && !run->request->task)
        explain_failure(&folder, error);
    json_object_put(record);
    run_folder_close(&folder);
    free(path);
    return ok;
}

char *detonate(const struct run_request *request, const struct progress *progress, struct error *error)
{
    struct run run = {.request = request,
                      .progress = progress,
                      .plan.image_cache = {.request = request, .progress = progress}};
    bool ok = submission_read(request, &run.plan.submission, error) &&
              (run.plan.image_cache.engine = engine_choose(request->engine, error)) &&
              network_plan_make(request, progress, &run.network, error) && plan_make(&run.plan, error) &&
              (run.path = run_folder_choose(request, error)) && execute_from(&run, 0, error);

    plan_free(&run.plan);
    network_plan_free(&run.network);
    buffer_free(&run.obtained);
    if (ok)
        return run.path;
    free(run.path);
    return NULL;
}
