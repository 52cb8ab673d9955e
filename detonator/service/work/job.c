#include "detonator/service/work/job.h"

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
#include "detonator/service/queue/storage.h"
#include "detonator/service/trees.h"

/* The process ends with the job, so what these functions allocate is left to that. */

static void say_stage(const char *sentence)
{
    message_send(ROLE_CONTROL_FD, JOB_STAGE, sentence, strlen(sentence));
}

static void take_files(const char *home, json_object *files, struct run_request *request)
{
    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i);
        char *path = storage_sample(home, json_text(file, "sha256")),
             *name = text_unescaped(json_text(file, "name"));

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
}

/* A fault in the rules is the operator's, and may be mended before the next attempt. */
static bool plan_rules(const struct service *service, struct buffer *plan, struct error *error)
{
    bool ok = rule_plan_make(&service->rules, plan, error);

    error->refused = false;
    return ok;
}

static bool run(const struct service *service, json_object *task, const char *folder, struct error *error)
{
    struct options options = {0};
    struct run_request request = {.home = service->home, .task = json_int(task, "id")};
    struct reports reports = {0};
    struct buffer plan = {0};

    order_read_options(service, task, &options);
    if (!values_make_request(&options, &request, error) || !plan_rules(service, &plan, error))
        return false;
    take_files(service->home, json_get(task, "files"), &request);
    request.out = storage_attempt(service->home, task);
    request.url = json_get(task, "url") ? text_unescaped(json_text(task, "url")) : NULL;
    if (request.url && net_mode_is_lab(request.net))
        strings_add(&request.variables, "RUN_DOWNLOAD=1");
    analyse_prepare(&plan, &reports);
    if (!make_folders(request.out, error) || !detonate(&request, &(struct progress){say_stage}, error))
        return false;
    say_stage("analysing");
    return analyse_and_rank(request.out, &plan, &(struct progress){0}, &reports, error) &&
           tree_publish(request.out, folder, false, error);
}

/* A folder that is in place already is that of an attempt that died before it could say so. */
static bool perform(const struct service *service, json_object *task, struct error *error)
{
    char *folder = storage_task(service->home, json_int(task, "id"));
    json_object *index = access(folder, F_OK) == 0 || run(service, task, folder, error)
                             ? present_index_of(folder, error)
                             : NULL;
    int64_t bytes = tree_size(folder);

    return index &&
           message_send_stream(ROLE_CONTROL_FD, JOB_INDEX, json_compact(index),
                               strlen(json_compact(index))) &&
           message_send(ROLE_CONTROL_FD, MESSAGE_DONE, &bytes, sizeof bytes);
}

static _Noreturn void become_job(const struct service *service, json_object *task, int socket, pid_t worker)
{
    struct error error = {0};
    sigset_t none;

    sigemptyset(&none);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != worker || setsid() < 0 ||
        dup2(socket, ROLE_CONTROL_FD) < 0 || close_range(ROLE_FIRST_FD, ~0U, 0) < 0 ||
        sigprocmask(SIG_SETMASK, &none, NULL) < 0)
        _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, "det-job");
    if (!perform(service, task, &error))
        message_send(ROLE_CONTROL_FD, error.refused ? JOB_REFUSED : MESSAGE_FAILED, error.message,
                     strlen(error.message));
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
