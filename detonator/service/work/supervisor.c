/* The first process of the service. It starts the children, starts again those that die, and drains them. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "detonator/service/http/listener.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/outgoing.h"
#include "detonator/service/queue/tokens.h"
#include "detonator/service/queue/workers.h"
#include "detonator/service/service.h"
#include "detonator/service/storage/storage.h"
#include "detonator/settings/values.h"
#include "images/image.h"

#define LOCK_FILE "service.lock"
#define LOCK_PATIENCE (3 * SECOND)
#define FIRST_TOKEN "admin"

struct child {
    const char *name; /* in the log and in `ps`, so it never changes */
    process_main *run;
    unsigned number;
    enum phase last_phase; /* it leaves by itself once this has passed */
    pid_t pid;
    int64_t started;
};

struct children {
    struct child *all;
    size_t count;
};

/* The names are those of the log and of the queue's locks, so they stay as they were released. */
static struct children plan_children(const struct service *service)
{
    unsigned is_front = !service->only_works, is_shared = service->site.queue_url != NULL;
    const struct child kinds[] = {
        {.name = "http", http_server_main, is_front, PHASE_DRAINING},
        {.name = "worker", worker_main, service->workers, PHASE_SERVING},
        {.name = "hunter", hunter_main, is_front, PHASE_SERVING},
        {.name = "watcher", watcher_main, service->watch != NULL, PHASE_DRAINING},
        {.name = "courier",
         webhook_sender_main,
         is_front * (unsigned)service->options->values[OPTION_WEBHOOK].count,
         PHASE_DRAINING},
        {.name = "janitor", retention_main, 1, PHASE_DRAINING},
        {.name = "relay", listener_main, is_shared, PHASE_DRAINING},
        {.name = "attendant", heartbeat_main, is_shared && service->workers, PHASE_DRAINING}};
    struct children children = {0};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (unsigned number = 0; number < kinds[i].number; number++) {
            children.all = array_grow(children.all, children.count, sizeof *children.all);
            children.all[children.count] = kinds[i];
            children.all[children.count++].number = number;
        }
    }
    return children;
}

static _Noreturn void run_child(const struct service *service, const struct child *child, pid_t supervisor)
{
    struct error error;

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != supervisor)
        _exit(EXIT_FAILURE);

    char *title = xasprintf("det-%s", child->name);
    struct queue *queue = queue_open(&service->site, &error);

    prctl(PR_SET_NAME, title);
    free(title);
    if (!queue) {
        LOG("error", {"duty", TEXT(child->name)}, {"reason", TEXT(error.message)});
        _exit(EXIT_FAILURE);
    }
    child->run(service, queue, child->number);
    queue_close(queue);
    _exit(EXIT_SUCCESS);
}

/* As a container's first process, it also inherits the jailed programs of each job that was ended. */
static void reap(const struct children *children)
{
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (struct child *child = children->all; child < children->all + children->count; child++) {
            if (child->pid != pid)
                continue;
            child->pid = 0;
            if (status)
                LOG("process_died", {"duty", TEXT(child->name)},
                    {"reason", TEXT(WIFSIGNALED(status)                         ? strsignal(WTERMSIG(status))
                                    : WEXITSTATUS(status) == MEMORY_EXIT_STATUS ? "out of memory"
                                                                                : "it failed")});
        }
    }
}

/* Returns whether any child whose last phase is this one is still running. */
static bool keep_children(const struct service *service, const struct children *children, enum phase phase)
{
    pid_t self = getpid();
    bool held = false;

    reap(children);
    for (struct child *child = children->all; child < children->all + children->count; child++) {
        if (child->pid <= 0 && service->shared->phase <= child->last_phase &&
            clock_steady() - child->started >= SECOND) {
            child->started = clock_steady();
            child->pid = fork();
            if (child->pid == 0)
                run_child(service, child, self);
        }
        held |= child->pid > 0 && child->last_phase == phase;
    }
    return held;
}

static void enter_phase(const struct service *service, enum phase phase)
{
    service->shared->phase = phase;
    service_ring(service);
}

/* The children inherit the blocked signals, so Ctrl-C, which the terminal sends to all, drains them too. */
static void supervise(const struct service *service, const sigset_t *signals)
{
    struct children children = plan_children(service);

    for (;;) {
        if (!keep_children(service, &children, PHASE_SERVING) && service->shared->phase == PHASE_DRAINING)
            enter_phase(service, PHASE_ENDING);
        if (!keep_children(service, &children, PHASE_DRAINING) && service->shared->phase == PHASE_ENDING)
            break;

        int signal = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = SECOND / 2});

        if (signal != SIGTERM && signal != SIGINT)
            continue;
        if (service->shared->phase != PHASE_SERVING)
            break;
        LOG("draining", {"reason", TEXT("the running tasks are finishing; a second signal stops them now")});
        enter_phase(service, PHASE_DRAINING);
    }
    free(children.all);
}

/* The children inherit the lock, so those of a killed service have gone by the time that it is free. */
bool service_lock_home(const char *home, struct error *error)
{
    char *path = xasprintf("%s/" LOCK_FILE, home);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int64_t deadline = clock_steady() + LOCK_PATIENCE;
    bool ok = fd >= 0 || error_system(error, "cannot write %s", path);

    while (ok && flock(fd, LOCK_EX | LOCK_NB) < 0) {
        ok = errno != EWOULDBLOCK
                 ? error_system(error, "cannot lock %s", path)
                 : clock_steady() < deadline || error_refuse(error, "another service is running on %s", home);
        usleep(10000);
    }
    free(path);
    return ok;
}

/* It is shown before it is stored, so no crash leaves a token that nobody has seen. */
static bool make_first_token(struct queue *queue, const char *given, struct error *error)
{
    json_object *tokens = tokens_list(queue, error);
    char *secret = tokens && !json_count(tokens) && !given ? tokens_make_secret() : NULL;
    bool ok = tokens && (json_count(tokens) || !given || tokens_add(queue, given, FIRST_TOKEN, false, error));

    if (secret) {
        printf("The first token is called " FIRST_TOKEN
               ". It is shown only now; `detonator token create NAME` makes more.\n\n"
               "    export DETONATOR_TOKEN=%s\n\n",
               secret);
        fflush(stdout);
        ok = tokens_add(queue, secret, FIRST_TOKEN, false, error);
    }
    free(secret);
    json_object_put(tokens);
    return ok;
}

static bool prepare_queue(const struct service *service, struct error *error)
{
    char *scratch = storage_scratch(service->home);
    struct error ignored;

    remove_tree(scratch, &ignored);
    free(scratch);

    struct queue *queue = queue_open(&service->site, error);
    json_object *worker = service_describe_worker(service);
    bool ok = queue &&
              queue_recover(queue, service->site.queue_url ? json_text(worker, "name") : NULL, error) &&
              queue_storage(queue)->fetch_rules(queue_storage(queue), error) &&
              (service->only_works ||
               (queue_set_webhooks(queue, &service->options->values[OPTION_WEBHOOK], error) &&
                (service->no_auth || !queue_lead(queue, "first token", "") ||
                 make_first_token(queue, options_get(service->options, OPTION_FIRST_TOKEN), error))));

    if (ok && !queue_add_indexes(queue, &ignored))
        LOG("warning", {"reason", TEXT(ignored.message)});
    json_object_put(worker);
    queue_close(queue);
    return ok;
}

static void announce(const struct service *service)
{
    char *file = xasprintf("%s/" SERVICE_URL_FILE, service->home),
         *line = xasprintf("%s\n", service->url ? service->url : "");
    const char *image = values_main_image(service->options);
    struct error error;

    if ((service->url && !write_file(AT_FDCWD, file, line, strlen(line), &error)) ||
        ((service->workers || !service->site.queue_url) && !image_check_built(service->home, image, &error)))
        LOG("warning", {"reason", TEXT(error.message)});
    if (geteuid() == 0)
        LOG("warning", {"reason", TEXT("it is running as root, which it does not need; see SECURITY.md")});
    LOG("started", {"url", TEXT(service->url)}, {"version", TEXT(DETONATOR_VERSION)},
        {"workers", NUMBER(service->workers)}, {"watch", TEXT(service->watch)});
    free(line);
    free(file);
}

bool service_run(struct service *service, struct error *error)
{
    sigset_t signals;

    sigemptyset(&signals);
    for (const int *signal = (const int[]){SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGPIPE, SIGIO, 0}; *signal;
         signal++)
        sigaddset(&signals, *signal);
    service->shared =
        mmap(NULL, sizeof *service->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (service->shared == MAP_FAILED)
        return error_system(error, "cannot share memory");
    if (!service_lock_home(service->home, error) || !(service->only_works || server_listen(service, error)) ||
        !prepare_queue(service, error))
        return false;
    sigprocmask(SIG_BLOCK, &signals, NULL);
    announce(service);
    supervise(service, &signals);
    log_event("stopped", &(struct log_field){0});
    return true;
}
