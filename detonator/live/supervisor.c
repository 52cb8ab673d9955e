#include "detonator/live/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/live/checkpoint.h"
#include "detonator/live/clients.h"
#include "detonator/live/requests.h"
#include "detonator/live/rest.h"
#include "detonator/run/outset.h"
#include "detonator/run/record.h"

#define DOZE_AFTER (10 * MILLISECOND)
#define DOZE_ATTENDED (50 * MILLISECOND)
#define DOZE_ALONE (500 * MILLISECOND)
#define QUOTA_INTERVAL (10 * SECOND)

static bool check_plan(const struct plan *plan, struct error *error)
{
    const char *obstacle = plan->planned[0].examination->obstacle;

    if (obstacle)
        return error_refuse(error, "%s cannot run: %s", plan->submission.sample.name, obstacle);
    return plan->choice.count == 1 ||
           error_refuse(error, "%s has %zu things to run, and a guest takes one; choose it with --entry",
                        plan->submission.sample.name, plan->choice.count);
}

static bool start_afresh(struct live *live, struct error *error)
{
    const struct run_request *request = live->terms.request;
    struct plan *plan = &live->plan;

    plan->image_cache = (struct image_cache){.request = request, .progress = live->progress};
    if (!submission_read(request, &plan->submission, error) ||
        !(plan->image_cache.engine = engine_choose(request->engine, error)) || !plan_make(plan, error) ||
        !check_plan(plan, error))
        return false;

    const struct prepared_image *prepared = plan->planned[0].prepared_image;
    struct execution execution = {request,
                                  &plan->submission,
                                  plan->examination.type,
                                  &plan->archive,
                                  plan_member(plan, 0),
                                  plan->planned[0].examination,
                                  prepared->image.manifest};
    char *path = place_path(live->place, PLACE_RUN);

    live->record = record_begin(&execution, plan->image_cache.engine->name);
    record_add_tree(live->record, &plan->archive);
    live->has_guest = run_folder_create(&live->run, path, &execution, error) &&
                      run_folder_keep_tree(&live->run, &plan->archive, true, error);
    free(path);
    return live->has_guest &&
           outset_start_guest(
               &live->guest, &(struct outset){plan->image_cache.engine, prepared, &live->network, &live->run},
               &execution, live->record, error);
}

/* `stopped` is NULL while it runs. */
static bool write_place(const struct live *live, const char *stopped, struct error *error)
{
    json_object *place = json_object_new_object();
    int64_t now = clock_read(CLOCK_REALTIME), born = now - (clock_steady() - live->born);

    json_set_int(place, "format", LIVE_FORMAT);
    json_set_text(place, "id", live->place->id);
    json_share(place, "name", json_member(live->record, "sample"));
    json_share(place, "net", json_member(live->record, "options"));
    json_share(place, "engine", live->record);
    json_set_text(place, "image", json_text(live->guest.plan.image->manifest, "label"));
    json_set_flag(place, "has_screen",
                  json_has_text(json_member(live->guest.plan.image->manifest, "runs"),
                                platform_name(PLATFORM_WINDOWS)));
    json_set_date(place, "started", born);
    json_set_date(place, "expires", born + live->terms.lifetime);
    json_set_bytes(place, "stopped", stopped);

    bool ok = json_write(live->place->fd, PLACE_RECORD, place, error);

    json_object_put(place);
    return ok;
}

/* This is what stands if the supervisor is killed. */
static bool write_last_will(const struct live *live, struct error *error)
{
    json_object *record = watch_describe(&live->watch);

    json_set_text(record, "outcome", OUTCOME_MONITOR_LOST);
    json_set_text(record, "reason", "the live guest's supervisor was ended");
    json_set_text(record, "limit", NULL);

    bool ok = json_write(live->run.fd, RUN_RECORD, record, error);

    json_object_put(record);
    return ok;
}

static bool await_first_word(struct live *live, struct error *error)
{
    const struct guest *guest = &live->guest;
    bool ok = true;

    while (ok && !guest->status.time && !watch_is_over(&live->watch))
        ok = watch_step(&live->watch, INT64_MAX, error);
    return ok && (guest->status.time || error_set(error, "the restored guest did not answer%s%s",
                                                  *guest->reason ? ": " : "", guest->reason));
}

static void mark_live(struct live *live)
{
    json_object *acts = json_object_get(json_member(json_member(live->record, "live"), "acts"));
    json_object *about = json_set_object(live->record, "live");

    json_set_text(about, "id", live->place->id);
    json_set(about, "acts", json_count(acts) ? json_object_get(acts) : json_object_new_array());
    json_object_put(acts);
    if (live->terms.act)
        clients_note_act(live, live->terms.act, live->terms.origin, false);
    live->reboots = json_count(json_member(live->record, "reboots"));
}

static bool begin(struct live *live, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(live->clients); i++)
        live->clients[i].fd = -1;
    if (!network_plan_make(live->terms.request, live->progress, &live->network, error) ||
        !(live->terms.checkpoint ? checkpoint_restore : start_afresh)(live, error))
        return false;
    live->born = clock_steady();
    live->guest.hear_session = clients_hear_session;
    live->guest.context = live;
    /* A checkpoint's agent may still speak of the sessions that were open then. */
    live->last_session = (uint32_t)(clock_read(CLOCK_REALTIME) / MILLISECOND) >> 1;
    live->watch = watch_set_up(&live->guest, live->terms.request, live->progress, live->record);
    if (!await_first_word(live, error))
        return false;
    mark_live(live);
    live->guest.other_fd = live->events = epoll_create1(EPOLL_CLOEXEC);
    return write_last_will(live, error) && write_place(live, NULL, error) &&
           (live->listener = control_listen(live->place, error)) >= 0 &&
           (epoll_ctl(live->events, EPOLL_CTL_ADD, live->listener,
                      &(struct epoll_event){.events = EPOLLIN}) == 0 ||
            error_system(error, "cannot wait for requests"));
}

/*
 * A guest that waits for real time to pass spins, so it is held meanwhile. Sets `next` to when this is to be
 * called again.
 */
static bool doze(struct live *live, int64_t *next, struct error *error)
{
    struct guest *guest = &live->guest;
    int64_t now = clock_steady(), asked = guest->pacing.asked;
    int64_t waking = asked + (clients_have_sessions(live) ? DOZE_ATTENDED : DOZE_ALONE);
    bool must_wake = live->must_wake || live->stopper || !guest->pacing.withheld || now >= waking;

    live->must_wake = false;
    *next = now + SECOND;
    if (live->is_paused || must_wake)
        return rest_stop_dozing(live, error);
    *next = now < asked + DOZE_AFTER ? asked + DOZE_AFTER : waking;
    return guest->is_held || now < asked + DOZE_AFTER || guest_command(guest, MACHINE_HOLD, -1, error);
}

static void enforce_terms(struct live *live, int64_t *next_count)
{
    if (clock_steady() - live->born > live->terms.lifetime)
        requests_stop(live, "its time was up (--lifetime)");
    if (clock_steady() < *next_count)
        return;
    *next_count = clock_steady() + QUOTA_INTERVAL;
    if (place_count_bytes(live->place) > live->terms.quota)
        requests_stop(live, "its files outgrew their room (guest-quota)");
}

static bool follow(struct live *live, struct error *error)
{
    int64_t next, next_count = clock_steady() + QUOTA_INTERVAL;

    while (!watch_is_over(&live->watch)) {
        if (!doze(live, &next, error) || !watch_step(&live->watch, next, error))
            return false;
        if (live->reboots != json_count(json_member(live->record, "reboots")))
            clients_end_sessions(live);
        live->reboots = json_count(json_member(live->record, "reboots"));
        if (live->guest.status.halt == HALT_PAUSING && !live->stopper)
            requests_pause(live, error);
        if (!watch_is_over(&live->watch)) {
            requests_serve(live);
            requests_answer_waiting(live);
            enforce_terms(live, &next_count);
        }
        if (live->has_fault) {
            *error = live->fault;
            return false;
        }
    }
    return true;
}

/* The clients hear of the end only once everything is written, and the lock is free. */
static void end(struct live *live, int lock)
{
    struct error error, ignored;
    bool followed = follow(live, &error);

    close_fd(&live->listener);

    bool ok = watch_end(&live->watch, followed, &error);
    bool was_stopped = ok && live->stopper && live->guest.status.last;

    if (live->guest.obtained.length)
        json_append_text(json_member(json_member(live->record, "sample"), "unexamined"),
                         "a live guest does not run the files that a page or a macro gives");
    json_set_int(live->record, "wall_time",
                 json_int(live->record, "wall_time") + clock_steady() - live->born);
    write_file(live->run.fd, RUN_CONSOLE, live->guest.console.data, live->guest.console.length, &ignored);
    json_write(live->run.fd, RUN_RECORD, live->record, &ignored);
    write_place(live, was_stopped ? live->stopper : json_text(live->record, "reason"), &ignored);
    close(lock);
    error_refuse(&error, "the guest has stopped: %s",
                 was_stopped ? live->stopper : json_text(live->record, "reason"));
    for (struct client *client = live->clients; client < live->clients + COUNT_OF(live->clients); client++)
        if (client->state == CLIENT_AWAITS_STOP)
            clients_reply(client, NULL);
        else if (client->state != CLIENT_SPEAKS)
            clients_refuse(client, &error);
}

/* Whoever gave the command a descriptor may be waiting for it to be closed. Ours are all close-on-exec. */
static void leave_caller(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    setsid();
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fcntl(fd, F_GETFD) == 0)
            fd > STDERR_FILENO ? close(fd) : dup2(nothing, fd);
    }
    if (folder)
        closedir(folder);
    close_fd(&nothing);
    (void)!chdir("/");
}

/* Until the guest is ready, this shares the command's terminal, and ends with it on Ctrl-C. */
static _Noreturn void supervise(struct live *live, int result)
{
    struct error error = {0};
    int lock = place_lock(live->place, &error);
    bool ok = lock >= 0 && begin(live, &error);

    if (ok) {
        leave_caller();
        error = (struct error){0};
    } else if (live->has_guest) {
        guest_close(&live->guest);
    }
    write_all(result, &error, sizeof error);
    close(result);
    if (ok) {
        end(live, lock);
        guest_close(&live->guest);
    }
    _exit(!ok);
}

bool supervisor_start(const struct place *place, const struct live_terms *terms,
                      const struct progress *progress, struct error *error)
{
    int ends[2];

    fflush(NULL);

    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (pid < 0)
        return error_system(error, "cannot start the guest's supervisor");
    if (pid == 0) {
        struct live *live = xcalloc(1, sizeof *live);

        *live =
            (struct live){.place = place, .terms = *terms, .progress = progress, .run = RUN_FOLDER_CLOSED};
        close(ends[0]);
        supervise(live, ends[1]);
    }
    close(ends[1]);

    bool has_answered = TEMP_FAILURE_RETRY(read(ends[0], error, sizeof *error)) == sizeof *error;

    close(ends[0]);
    if (has_answered && !*error->message)
        return true;
    waitpid(pid, NULL, 0);
    return !has_answered && error_set(error, "the guest's supervisor died as it started");
}
