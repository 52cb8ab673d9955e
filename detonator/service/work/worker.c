/* A worker: claims a task, keeps its lease while a child process runs it, and records how it ended. */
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
#include "detonator/service/storage/storage.h"
#include "detonator/service/work/attempt.h"
#include "detonator/service/work/reuse.h"

#define TICK_MILLISECONDS 200
#define RENEWALS 12 /* within a lease */
#define NO_ENDING ATTEMPT_STAGE
#define OFFERS_LAST (2 * SECOND)

/* The process of the next attempt or of this one. Its pid is 0 if there is none. */
struct job {
    pid_t pid;
    int socket;
};

/* An attempt as its worker sees it, from outside the attempt's own process. */
struct held_task {
    const struct service *service;
    struct queue *queue;
    json_object *task;
    bool held, was_reused;
    struct digest likeness; /* from reuse_key */
    uint32_t ending;        /* the type of the attempt's last message, or NO_ENDING */
    struct buffer index;
    int64_t bytes, renewed;
    uint32_t heard;
    struct error cause; /* of any ending but MESSAGE_DONE */
};

static void renew(struct held_task *attempt, const char *stage)
{
    struct buffer text = {0};
    struct error ignored; /* the lease outlasts many tries */

    if (stage)
        text_escape(&text, stage, strlen(stage));
    queue_renew(attempt->queue, attempt->task, stage ? buffer_text(&text) : NULL, &attempt->held, &ignored);
    attempt->renewed = clock_steady();
    buffer_free(&text);
}

static void hear(struct held_task *attempt, const struct message *message)
{
    if (message->type == ATTEMPT_STAGE) {
        renew(attempt, message->data);
    } else if (message->type == ATTEMPT_REUSED) {
        attempt->was_reused = true;
    } else if (message->type == ATTEMPT_INDEX) {
        buffer_add(&attempt->index, message->data, message->length);
    } else if (message->type == MESSAGE_DONE &&
               message_unpack(message, &attempt->bytes, sizeof attempt->bytes)) {
        attempt->ending = MESSAGE_DONE;
    } else {
        attempt->ending = message->type == MESSAGE_DONE ? MESSAGE_FAILED : message->type;
        error_set(&attempt->cause, "%s", message->data);
        attempt->cause.code = message->type == ATTEMPT_REFUSED ? ERROR_REFUSED : ERROR_FAILED;
    }
}

/* A cancellation rings the bell, and shows as a lost lease. */
static void follow_child(struct held_task *attempt, int socket)
{
    struct message *message = xcalloc(1, sizeof *message);

    while (attempt->held && attempt->ending == NO_ENDING) {
        if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, TICK_MILLISECONDS) > 0) {
            if (!message_receive(socket, message, false, 0))
                break;
            hear(attempt, message);
        } else if (attempt->heard != attempt->service->shared->recalls ||
                   clock_steady() - attempt->renewed > attempt->service->site.lease / RENEWALS) {
            attempt->heard = attempt->service->shared->recalls;
            renew(attempt, NULL);
        }
    }
    free(message);
}

/* Returns its wait status. */
static int end_job(struct job *job)
{
    int status = 0;

    if (job->pid > 0) {
        kill(job->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(job->pid, &status, 0));
    }
    close_fd(&job->socket);
    job->pid = 0;
    return status;
}

/* Why an attempt's process ended, with this wait status, and sent no ending. */
static void explain_silence(int status, struct error *cause)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) > ATTEMPT_UNHEARD_STATUS)
        error_set(cause, "its process could not say how it ended: %s",
                  strerror(WEXITSTATUS(status) - ATTEMPT_UNHEARD_STATUS));
    else
        error_set(cause, "its process died (%s)",
                  WIFSIGNALED(status)                         ? strsignal(WTERMSIG(status))
                  : WEXITSTATUS(status) == MEMORY_EXIT_STATUS ? "out of memory"
                                                              : "it could not start");
}

static void run_child(struct held_task *attempt, struct job *job)
{
    bool ok = job->pid > 0 && attempt_give(job->socket, attempt->task, &attempt->cause);

    if (!ok) {
        end_job(job);
        job->pid = attempt_start(attempt->service, false, &job->socket, &attempt->cause);
        ok = job->pid > 0 && attempt_give(job->socket, attempt->task, &attempt->cause);
    }
    if (ok)
        follow_child(attempt, job->socket);

    int status = end_job(job);

    if (ok && attempt->ending == NO_ENDING)
        explain_silence(status, &attempt->cause);
}

static bool try_to_record(struct held_task *attempt, json_object *index, bool own_fault, struct error *error)
{
    if (index)
        return queue_report(attempt->queue, attempt->task, index, attempt->bytes, attempt->service->retries,
                            &attempt->held, error);
    if (attempt->ending == ATTEMPT_LACKS)
        return queue_hand_back(attempt->queue, attempt->task, attempt->cause.message, &attempt->held, error);
    return queue_fail(attempt->queue, attempt->task, &attempt->cause, own_fault, &attempt->held, error);
}

/* This waits for room on the disk and for the database, since giving up would cost the run. */
static void record(struct held_task *attempt, bool own_fault)
{
    json_object *index = attempt->ending == MESSAGE_DONE
                             ? json_parse_object(attempt->index.data, attempt->index.length)
                             : NULL;
    struct error error, last = {0};

    if (index) {
        json_set_text(index, "reusable", attempt->was_reused ? NULL : attempt->likeness.hex);
        json_set_int(index, "reused",
                     attempt->was_reused ? json_int(json_member(attempt->task, "reuse"), "id") : 0);
    }
    while (attempt->held && !try_to_record(attempt, index, own_fault, &error)) {
        log_trouble("error", &error, &last);
        if (attempt->service->shared->phase != PHASE_SERVING)
            break;
        sleep(1);
    }
    json_object_put(index);
}

static void conclude(const struct held_task *attempt)
{
    int64_t id = json_int(attempt->task, "id");
    struct error error;
    json_object *now = queue_task(attempt->queue, id, &error);

    /* The attempt may have put its folder in place after the task's files were swept. */
    if (now ? json_text_is(now, "status", "cancelled") : !*error.message)
        queue_storage(attempt->queue)->remove_run(queue_storage(attempt->queue), id, &error);
    else if (!attempt->held)
        LOG("lease_lost", {"task", NUMBER(id)});
    else
        LOG(task_has_ended(now) ? json_text(now, "status") : "attempt_failed", {"task", NUMBER(id)},
            {"sha256", TEXT(json_text(now, "sha256"))}, {"verdict", TEXT(json_text(now, "verdict"))},
            {"reason", TEXT(json_text(now, "reason"))});
    json_object_put(now);
}

/* A sample that brings down one of our programs is worth a look, even if its next attempt goes well. */
static void keep_evidence(struct held_task *attempt, const char *scratch)
{
    char *record = xasprintf("%s/" RUN_RECORD, scratch);
    struct error cause = attempt->cause, ignored;

    if (access(record, F_OK) == 0 && queue_keep_failure(attempt->queue, attempt->task, scratch, &ignored)) {
        error_set(&attempt->cause, "%.400s; the evidence is in " STORAGE_FAILURES "/%ld/%ld", cause.message,
                  json_int(attempt->task, "id"), json_int(attempt->task, "attempts"));
        attempt->cause.code = cause.code;
    }
    free(record);
}

static void attempt_task(const struct service *service, struct queue *queue, json_object *task,
                         struct job *job)
{
    struct held_task attempt = {
        .service = service, .queue = queue, .task = task, .held = true, .ending = NO_ENDING};
    char *scratch = storage_attempt(service->home, task);
    struct error ignored;

    LOG("running", {"task", NUMBER(json_int(task, "id"))}, {"attempt", NUMBER(json_int(task, "attempts"))});
    attempt.likeness = reuse_key(service, task);
    json_set(task, "reuse", reuse_find(service, queue, task, attempt.likeness));
    run_child(&attempt, job);

    bool own_fault = attempt.ending != ATTEMPT_LACKS && attempt.ending != ATTEMPT_GAVE_UP &&
                     service_has_room_to_run(service);

    if (attempt.held && attempt.ending != MESSAGE_DONE && own_fault)
        keep_evidence(&attempt, scratch);
    remove_tree(scratch, &ignored);
    record(&attempt, own_fault);
    conclude(&attempt);
    service_ring(service);
    buffer_free(&attempt.index);
    free(scratch);
}

void worker_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct error error = {0}, last = {0};
    uint32_t heard = service->shared->rings;
    json_object *self = NULL;
    struct job next = {0, -1};
    int64_t stale = 0;

    (void)number;
    while (service->shared->phase == PHASE_SERVING) {
        if (service->site.queue_url && clock_steady() >= stale) {
            json_object_put(self);
            self = service_describe_worker(service);
            stale = clock_steady() + OFFERS_LAST;
        }

        json_object *task = service_has_room_to_run(service) ? queue_claim(queue, self, &error) : NULL;

        if (task)
            attempt_task(service, queue, task, &next);
        else if (*error.message)
            log_trouble("error", &error, &last);
        /* Only an idle worker warms up, since under a steady queue that would gain nothing. */
        if (!task && !next.pid && service->keeps_warm && service_has_room_to_run(service))
            next.pid = attempt_start(service, true, &next.socket, &(struct error){0});
        if (!task)
            service_wait(service, &heard, SECOND);
        json_object_put(task);
    }
    end_job(&next);
    json_object_put(self);
}
