#include "detonator/service/work/attempt.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/jail/roles.h"
#include "common/text.h"
#include "detonator/results/present.h"
#include "detonator/results/ranking.h"
#include "detonator/results/rerun.h"
#include "detonator/run/detonate.h"
#include "detonator/run/spare.h"
#include "detonator/service/order.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"
#include "detonator/service/work/reuse.h"

/* The process ends with the attempt, so what these functions allocate is left to that. */

static void say_stage(const char *sentence)
{
    message_send(ROLE_CONTROL_FD, ATTEMPT_STAGE, sentence, strlen(sentence));
}

struct attempt {
    const struct service *service;
    json_object *task;
    struct storage *storage;
    struct strings lacking;
    bool gave_up;
    struct spare spare;
    struct reports reports;
    struct digest prepared_for; /* the rules that its analysis has loaded */
};

/* Takes a failure of the storage, and says whether to try again. It waits as long as the worker keeps the
 * lease. */
static bool outwait(struct attempt *attempt, struct error *error)
{
    bool is_passing = attempt->service->site.store_url && error->code != ERROR_REFUSED &&
                      service_has_room_to_run(attempt->service);

    error->code = ERROR_FAILED;
    attempt->gave_up = is_passing && attempt->service->shared->phase != PHASE_SERVING;
    if (!is_passing || attempt->gave_up)
        return false;
    progress_say(&(struct progress){say_stage}, "waiting, since %s", error->message);
    sleep(1);
    return true;
}

static bool take_files(struct attempt *attempt, struct run_request *request, struct error *error)
{
    json_object *files = json_member(attempt->task, "files");

    FOR_EACH_ROW (file, files) {
        char *path;

        while (!(path = attempt->storage->fetch_sample(attempt->storage, json_text(file, "sha256"), error)))
            if (!outwait(attempt, error))
                return false;

        char *name = text_unescaped(json_text(file, "name"));

        if (json_text_is(file, "role", "sample")) {
            request->sample = path;
            request->sample_name = name;
        } else if (json_text_is(file, "role", "stdin")) {
            request->input = path;
            request->input_name = name;
        } else if (order_is_response(file)) {
            strings_add(&request->sent_responses, "%s", path);
            strings_add(&request->sent_response_names, "%s", name);
        } else {
            strings_add(&request->companions, "%s", path);
            strings_add(&request->companion_names, "%s", name);
        }
    }
    return true;
}

/* A fault in the rules is the operator's, and may be mended before the next attempt. */
static bool plan_rules(struct attempt *attempt, struct buffer *plan, struct error *error)
{
    while (!attempt->storage->fetch_rules(attempt->storage, error))
        if (!outwait(attempt, error))
            return false;

    bool ok = rule_plan_make(&attempt->service->rules, plan, error);

    error->code = ERROR_FAILED;
    return ok;
}

/* Of the plan, and of when each of its files last changed. */
static struct digest digest_dates(const struct buffer *plan)
{
    struct buffer all = {0};
    struct stat file;

    for (const char *entry = NULL; (entry = rule_plan_next(plan, entry));) {
        buffer_add_text(&all, entry);
        if (stat(entry + 1, &file) == 0 && S_ISREG(file.st_mode))
            buffer_printf(&all, " %lu %ld %ld ", file.st_ino, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    return digest_of_text(buffer_text(&all));
}

/* One that was prepared while the worker was idle serves, unless the rules have changed since. */
static void prepare_analysis(struct attempt *attempt, const struct buffer *plan)
{
    if (attempt->reports.prepared && !role_is_lost(attempt->reports.prepared) &&
        text_is(digest_dates(plan).hex, attempt->prepared_for.hex))
        return;
    reports_free(&attempt->reports);
    attempt->reports = (struct reports){0};
    analyse_prepare(plan, &attempt->reports);
}

/* The guest outlives this function, and so must its request. */
static void warm_up(struct attempt *attempt)
{
    struct run_request *usual = xcalloc(1, sizeof *usual);
    struct buffer plan = {0};
    struct error ignored;

    usual->home = attempt->service->home;
    if (rule_plan_make(&attempt->service->rules, &plan, &ignored)) {
        attempt->prepared_for = digest_dates(&plan);
        analyse_prepare(&plan, &attempt->reports);
    }
    if (values_make_request(attempt->service->options, usual, &ignored)) {
        usual->builds_image = false;
        spare_prepare(&attempt->spare, usual);
    }
    prctl(PR_SET_NAME, attempt->spare.is_ready ? "det-spare" : "det-job");
}

/* Of the plan, and of what the applied files hold. */
static struct digest digest_plan(const struct attempt *attempt, const struct buffer *plan)
{
    struct buffer all = {0};
    struct digest file;
    struct error ignored;

    for (const char *entry = NULL; (entry = rule_plan_next(plan, entry));) {
        buffer_add_text(&all, entry);
        if (text_starts_with(entry + 1, attempt->storage->rules) &&
            digest_of_path(entry + 1, &file, &ignored))
            buffer_add_text(&all, file.hex);
    }

    struct digest digest = digest_of_text(buffer_text(&all));

    buffer_free(&all);
    return digest;
}

/* A hunt may have applied rules since `used` was taken, and does not see this task until it is reported. */
static bool judge(struct attempt *attempt, const struct run_request *request, struct buffer *plan,
                  struct digest used, struct reports *reports, struct error *error)
{
    say_stage(STAGE_ANALYSING);
    for (;;) {
        if (!analyse_and_rank(request->out, plan, &(struct progress){0}, reports, error) ||
            !rerun_if_lacking(request, request->out, plan, &(struct progress){0}, reports, error))
            return false;
        buffer_clear(plan);
        if (!plan_rules(attempt, plan, error))
            return false;

        struct digest now = digest_plan(attempt, plan);

        if (strcmp(now.hex, used.hex) == 0)
            return true;
        used = now;
        reports_free(reports);
        *reports = (struct reports){0};
    }
}

static bool run(struct attempt *attempt, const char *folder, struct error *error)
{
    const struct service *service = attempt->service;
    struct options options = {0};
    struct run_request request = {.home = service->home, .task = json_int(attempt->task, "id")};
    struct buffer plan = {0};

    order_read_options(service, attempt->task, &options);
    if (!values_make_request(&options, &request, error) || !plan_rules(attempt, &plan, error) ||
        !take_files(attempt, &request, error))
        return false;
    request.out = folder;
    request.spare = &attempt->spare;
    request.lacking = service->site.queue_url ? &attempt->lacking : NULL;
    request.url = json_member(attempt->task, "url") ? text_unescaped(json_text(attempt->task, "url")) : NULL;

    struct digest used = digest_plan(attempt, &plan);

    prepare_analysis(attempt, &plan);
    if (reuse_copy(attempt->storage, attempt->task, folder))
        message_send(ROLE_CONTROL_FD, ATTEMPT_REUSED, NULL, 0);
    else if (!make_folders(request.out, error) || !detonate(&request, &(struct progress){say_stage}, error))
        return false;
    return judge(attempt, &request, &plan, used, &attempt->reports, error);
}

/* A folder that is in place already is that of an attempt that died before it could say so. */
static bool perform(struct attempt *attempt, struct error *error)
{
    const struct site *site = &attempt->service->site;
    int64_t id = json_int(attempt->task, "id");
    char *folder = storage_task(site->home, id);
    bool is_in_place = !site->store_url && access(folder, F_OK) == 0;

    if (!is_in_place)
        folder = storage_attempt(site->home, attempt->task);
    if (!(attempt->storage = site->open_storage(site, error)) ||
        (!is_in_place && !run(attempt, folder, error)))
        return false;

    json_object *index = present_index_of(folder, error);
    int64_t bytes = tree_size(folder);

    while (index && !is_in_place &&
           !attempt->storage->keep_run(attempt->storage, id, folder, false, index, error))
        if (!outwait(attempt, error))
            return false;
    return index && ((message_send_stream(ROLE_CONTROL_FD, ATTEMPT_INDEX, json_compact(index),
                                          strlen(json_compact(index))) &&
                      message_send(ROLE_CONTROL_FD, MESSAGE_DONE, &bytes, sizeof bytes)) ||
                     error_system(error, "cannot send its result"));
}

static json_object *await_task(void)
{
    struct message *message = xcalloc(1, sizeof *message);
    struct cursor text;

    return message_receive(ROLE_CONTROL_FD, message, true, 0) &&
                   map_file(message->fd, &text, &(struct error){0})
               ? json_parse_object(text.data, text.left)
               : NULL;
}

static _Noreturn void become_job(const struct service *service, bool warm, int socket, pid_t worker)
{
    struct attempt attempt = {.service = service};
    struct error error = {0};
    sigset_t none;

    sigemptyset(&none);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != worker || setsid() < 0 ||
        dup2(socket, ROLE_CONTROL_FD) < 0 || close_range(ROLE_FIRST_FD, ~0U, 0) < 0 ||
        sigprocmask(SIG_SETMASK, &none, NULL) < 0)
        _exit(EXIT_FAILURE);
    if (warm)
        warm_up(&attempt);
    if (!(attempt.task = await_task()))
        _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, "det-job");
    if (perform(&attempt, &error))
        _exit(EXIT_SUCCESS);

    const char *words = attempt.lacking.count ? attempt.lacking.items[0] : error.message;
    uint32_t ending = attempt.lacking.count                                               ? ATTEMPT_LACKS
                      : attempt.gave_up || error.cause == ENOSPC || error.cause == EDQUOT ? ATTEMPT_GAVE_UP
                      : error.code == ERROR_REFUSED                                       ? ATTEMPT_REFUSED
                                                                                          : MESSAGE_FAILED;

    _exit(message_send(ROLE_CONTROL_FD, ending, words, strlen(words)) ? EXIT_SUCCESS
                                                                      : ATTEMPT_UNHEARD_STATUS + errno);
}

pid_t attempt_start(const struct service *service, bool warm, int *socket, struct error *error)
{
    int pair[2] = {-1, -1};
    pid_t worker = getpid(),
          attempt = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0 ? -1 : fork();

    if (attempt == 0)
        become_job(service, warm, pair[1], worker);
    if (attempt < 0)
        error_system(error, "cannot start a process");
    close_fd(&pair[1]);
    *socket = pair[0];
    return attempt;
}

bool attempt_give(int socket, json_object *task, struct error *error)
{
    int fd = memory_file(json_compact(task), strlen(json_compact(task)), error);
    bool ok = fd >= 0 &&
              (message_send_fd(socket, ATTEMPT_TASK, fd) || error_system(error, "cannot reach its process"));

    close_fd(&fd);
    return ok;
}
