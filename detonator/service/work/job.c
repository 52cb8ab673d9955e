#include "detonator/service/work/job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/jail/roles.h"
#include "common/text.h"
#include "detonator/results/present.h"
#include "detonator/results/ranking.h"
#include "detonator/run/detonate.h"
#include "detonator/service/order.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"

/* The process ends with the job, so what these functions allocate is left to that. */

static void say_stage(const char *sentence)
{
    message_send(ROLE_CONTROL_FD, JOB_STAGE, sentence, strlen(sentence));
}

struct job {
    const struct service *service;
    json_object *task;
    struct storage *storage;
    struct strings lacking;
    bool gave_up;
};

/* Takes a failure of the storage, and says whether to try again. It waits as long as the worker keeps the
 * lease. */
static bool outwait(struct job *job, struct error *error)
{
    bool is_passing =
        job->service->site.store_url && !error->refused && service_has_room_to_run(job->service);

    error->refused = false;
    job->gave_up = is_passing && job->service->shared->phase != PHASE_SERVING;
    if (!is_passing || job->gave_up)
        return false;
    progress_say(&(struct progress){say_stage}, "waiting, since %s", error->message);
    sleep(1);
    return true;
}

static bool take_files(struct job *job, struct run_request *request, struct error *error)
{
    json_object *files = json_get(job->task, "files");

    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i);
        char *path;

        while (!(path = job->storage->fetch_sample(job->storage, json_text(file, "sha256"), error)))
            if (!outwait(job, error))
                return false;

        char *name = text_unescaped(json_text(file, "name"));

        if (json_text_is(file, "role", "sample")) {
            request->sample = path;
            request->sample_name = name;
        } else if (json_text_is(file, "role", "stdin")) {
            request->input = path;
            request->input_name = name;
        } else {
            strings_add(&request->companions, "%s", path);
            strings_add(&request->companion_names, "%s", name);
        }
    }
    return true;
}

/* A fault in the rules is the operator's, and may be mended before the next attempt. */
static bool plan_rules(struct job *job, struct buffer *plan, struct error *error)
{
    while (!job->storage->fetch_rules(job->storage, error))
        if (!outwait(job, error))
            return false;

    bool ok = rule_plan_make(&job->service->rules, plan, error);

    error->refused = false;
    return ok;
}

/* Of the plan, and of what the applied files hold. */
static struct digest digest_plan(const struct job *job, const struct buffer *plan)
{
    struct buffer all = {0};
    struct digest file;
    struct error ignored;

    for (const char *entry = NULL; (entry = rule_plan_next(plan, entry));) {
        buffer_add_text(&all, entry);
        if (text_starts_with(entry + 1, job->storage->rules) && digest_of_path(entry + 1, &file, &ignored))
            buffer_add_text(&all, file.hex);
    }

    struct digest digest = digest_of_text(buffer_text(&all));

    buffer_free(&all);
    return digest;
}

/* A hunt may have applied rules since `used` was taken, and does not see this task until it is reported. */
static bool judge(struct job *job, const char *folder, struct buffer *plan, struct digest used,
                  struct reports *reports, struct error *error)
{
    say_stage(STAGE_ANALYSING);
    for (;;) {
        if (!analyse_and_rank(folder, plan, &(struct progress){0}, reports, error))
            return false;
        buffer_clear(plan);
        if (!plan_rules(job, plan, error))
            return false;

        struct digest now = digest_plan(job, plan);

        if (strcmp(now.hex, used.hex) == 0)
            return true;
        used = now;
        reports_free(reports);
        *reports = (struct reports){0};
    }
}

static bool run(struct job *job, const char *folder, struct error *error)
{
    const struct service *service = job->service;
    struct options options = {0};
    struct run_request request = {.home = service->home, .task = json_int(job->task, "id")};
    struct reports reports = {0};
    struct buffer plan = {0};

    order_read_options(service, job->task, &options);
    if (!values_make_request(&options, &request, error) || !plan_rules(job, &plan, error) ||
        !take_files(job, &request, error))
        return false;
    request.out = folder;
    request.lacking = service->site.queue_url ? &job->lacking : NULL;
    request.url = json_get(job->task, "url") ? text_unescaped(json_text(job->task, "url")) : NULL;
    if (request.url && net_mode_is_lab(request.net))
        strings_add(&request.variables, "RUN_DOWNLOAD=1");

    struct digest used = digest_plan(job, &plan);

    analyse_prepare(&plan, &reports);
    if (!make_folders(request.out, error) || !detonate(&request, &(struct progress){say_stage}, error))
        return false;
    return judge(job, request.out, &plan, used, &reports, error);
}

/* A folder that is in place already is that of an attempt that died before it could say so. */
static bool perform(struct job *job, struct error *error)
{
    const struct site *site = &job->service->site;
    int64_t id = json_int(job->task, "id");
    char *folder = storage_task(site->home, id);
    bool is_in_place = !site->store_url && access(folder, F_OK) == 0;

    if (!is_in_place)
        folder = storage_attempt(site->home, job->task);
    if (!(job->storage = site->open_storage(site, error)) || (!is_in_place && !run(job, folder, error)))
        return false;

    json_object *index = present_index_of(folder, error);
    int64_t bytes = tree_size(folder);

    while (index && !is_in_place && !job->storage->keep_run(job->storage, id, folder, false, index, error))
        if (!outwait(job, error))
            return false;
    return index &&
           message_send_stream(ROLE_CONTROL_FD, JOB_INDEX, json_compact(index),
                               strlen(json_compact(index))) &&
           message_send(ROLE_CONTROL_FD, MESSAGE_DONE, &bytes, sizeof bytes);
}

static _Noreturn void become_job(const struct service *service, json_object *task, int socket, pid_t worker)
{
    struct job job = {.service = service, .task = task};
    struct error error = {0};
    sigset_t none;

    sigemptyset(&none);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != worker || setsid() < 0 ||
        dup2(socket, ROLE_CONTROL_FD) < 0 || close_range(ROLE_FIRST_FD, ~0U, 0) < 0 ||
        sigprocmask(SIG_SETMASK, &none, NULL) < 0)
        _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, "det-job");
    if (perform(&job, &error))
        _exit(EXIT_SUCCESS);
    if (job.lacking.count)
        message_send(ROLE_CONTROL_FD, JOB_LACKS, job.lacking.items[0], strlen(job.lacking.items[0]));
    else
        message_send(ROLE_CONTROL_FD,
                     job.gave_up || error.cause == ENOSPC || error.cause == EDQUOT ? JOB_GAVE_UP
                     : error.refused                                               ? JOB_REFUSED
                                                                                   : MESSAGE_FAILED,
                     error.message, strlen(error.message));
    _exit(EXIT_SUCCESS);
}

pid_t job_start(const struct service *service, json_object *task, int *socket, struct error *error)
{
    int pair[2] = {-1, -1};
    pid_t worker = getpid(),
          job = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0 ? -1 : fork();

    if (job == 0)
        become_job(service, task, pair[1], worker);
    if (job < 0)
        error_system(error, "cannot start a process");
    close_fd(&pair[1]);
    *socket = pair[0];
    return job;
}
