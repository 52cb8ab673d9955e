/* A worker: claims a task, keeps its lease while a job runs it, and records how it ended. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/storage.h"
#include "detonator/service/work/job.h"

#define TICK_MILLISECONDS 200
#define RENEWAL (LEASE_SECONDS * SECOND / 12)

struct attempt {
    const struct service *service;
    struct queue *queue;
    json_object *task;
    bool held, over, done;
    struct buffer index;
    int64_t bytes, renewed;
    uint32_t heard;
    struct error cause; /* why it is over but not done */
};

static void renew(struct attempt *attempt, const char *stage)
{
    struct buffer text = {0};
    struct error ignored; /* the lease outlasts many tries */

    if (stage)
        text_escape(&text, stage, strlen(stage));
    queue_renew(attempt->queue, attempt->task, stage ? buffer_text(&text) : NULL, &attempt->held, &ignored);
    attempt->renewed = clock_steady();
    buffer_free(&text);
}

static void hear(struct attempt *attempt, const struct message *message)
{
    if (message->type == JOB_STAGE) {
        renew(attempt, message->data);
    } else if (message->type == JOB_INDEX) {
        buffer_add(&attempt->index, message->data, message->length);
    } else {
        attempt->over = true;
        attempt->done =
            message->type == MESSAGE_DONE && message_unpack(message, &attempt->bytes, sizeof attempt->bytes);
        error_set(&attempt->cause, "%s", attempt->done ? "" : message->data);
        attempt->cause.refused = message->type == JOB_REFUSED;
    }
}

/* A cancellation rings the bell, and shows as a lost lease. */
static void follow_job(struct attempt *attempt, int socket)
{
    struct message *message = xcalloc(1, sizeof *message);

    while (attempt->held && !attempt->over) {
        if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, TICK_MILLISECONDS) > 0) {
            if (!message_receive(socket, message, false, 0))
                break;
            hear(attempt, message);
        } else if (attempt->heard != attempt->service->shared->rings ||
                   clock_steady() - attempt->renewed > RENEWAL) {
            attempt->heard = attempt->service->shared->rings;
            renew(attempt, NULL);
        }
    }
    free(message);
}

static void run_job(struct attempt *attempt)
{
    int socket, status = 0;
    pid_t job = job_start(attempt->service, attempt->task, &socket, &attempt->cause);

    if (job > 0) {
        follow_job(attempt, socket);
        kill(job, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(job, &status, 0));
        if (!attempt->over)
            error_set(&attempt->cause, "its process died (%s)",
                      WIFSIGNALED(status)                         ? strsignal(WTERMSIG(status))
                      : WEXITSTATUS(status) == MEMORY_EXIT_STATUS ? "out of memory"
                                                                  : "it could not start");
    }
    close_fd(&socket);
}

/* On a full disk this waits for room, since giving up would cost the run. A service that stops finds it
 * again. */
static void record(struct attempt *attempt, bool own_fault)
{
    json_object *index = attempt->done ? json_parse_object(attempt->index.data, attempt->index.length) : NULL;
    struct error error, last = {0};

    while (attempt->held && !(index ? queue_report(attempt->queue, attempt->task, index, attempt->bytes,
                                                   &attempt->held, &error)
                                    : queue_fail(attempt->queue, attempt->task, &attempt->cause, own_fault,
                                                 &attempt->held, &error))) {
        log_trouble("error", &error, &last);
        if (attempt->service->shared->phase != PHASE_SERVING)
            break;
        sleep(1);
    }
    json_object_put(index);
}

static void conclude(const struct attempt *attempt)
{
    int64_t id = json_int(attempt->task, "id");
    struct error error;
    json_object *now = queue_task(attempt->queue, id, &error);

    /* The job may have put its folder in place after the task's files were swept. */
    if (now ? json_text_is(now, "status", "cancelled") : !*error.message)
        storage_remove_task(attempt->service->home, id, &error);
    else if (attempt->held)
        LOG(task_has_ended(now) ? json_text(now, "status") : "attempt_failed", {"task", NUMBER(id)},
            {"sha256", TEXT(json_text(now, "sha256"))}, {"verdict", TEXT(json_text(now, "verdict"))},
            {"reason", TEXT(json_text(now, "reason"))});
    json_object_put(now);
}

/* A sample that brings down one of our programs is worth a look, even if its next attempt goes well. */
static void keep_evidence(struct attempt *attempt, const char *scratch)
{
    char *record = xasprintf("%s/" RUN_RECORD, scratch);
    struct error cause = attempt->cause, ignored;

    if (access(record, F_OK) == 0 && queue_keep_failure(attempt->queue, attempt->task, scratch, &ignored)) {
        error_set(&attempt->cause, "%.400s; the evidence is in " STORAGE_FAILURES "/%ld/%ld", cause.message,
                  json_int(attempt->task, "id"), json_int(attempt->task, "attempts"));
        attempt->cause.refused = cause.refused;
    }
    free(record);
}

static void attempt_task(const struct service *service, struct queue *queue, json_object *task)
{
    struct attempt attempt = {.service = service, .queue = queue, .task = task, .held = true};
    char *scratch = storage_attempt(service->home, task);
    struct error ignored;

    LOG("running", {"task", NUMBER(json_int(task, "id"))}, {"attempt", NUMBER(json_int(task, "attempts"))});
    run_job(&attempt);

    bool own_fault = service_has_room_to_run(service) && !strstr(attempt.cause.message, strerror(ENOSPC));

    if (attempt.held && !attempt.done && own_fault)
        keep_evidence(&attempt, scratch);
    remove_tree(scratch, &ignored);
    record(&attempt, own_fault);
    conclude(&attempt);
    service_ring(service);
    buffer_free(&attempt.index);
    free(scratch);
}

void duty_work(const struct service *service, struct queue *queue, unsigned number)
{
    struct error error = {0}, last = {0};
    uint32_t heard = service->shared->rings;

    (void)number;
    while (service->shared->phase == PHASE_SERVING) {
        json_object *task = service_has_room_to_run(service) ? queue_claim(queue, &error) : NULL;

        if (task)
            attempt_task(service, queue, task);
        else if (*error.message)
            log_trouble("error", &error, &last);
        if (!task)
            service_wait(service, &heard, SECOND);
        json_object_put(task);
    }
}
