/* Handing tasks to workers, and taking them back. */
#include "common/limits.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/queue/storage.h"
#include "detonator/service/trees.h"

#define FIRST_PAUSE (2 * SECOND)

static struct value lease_end(void)
{
    return NUMBER(date_now() + LEASE_SECONDS * SECOND);
}

/* A task may be what kills its worker or the computer, so even interruptions have a limit. */
static void put_back(struct queue *queue, int64_t id, const char *cause, bool own_fault)
{
    json_object *state = ROW(queue->database, "task state", NUMBER(id));
    int64_t failures = json_int(state, "failures") + own_fault;

    if (failures >= LIMIT_FAILURES || json_int(state, "attempts") - failures >= LIMIT_INTERRUPTIONS) {
        char *reason = xasprintf("%s (tried %ld times)", cause, json_int(state, "attempts"));

        task_end(queue, id, "failed", reason, NULL);
        ROWS(queue->database, "litter folder", NUMBER(id));
        free(reason);
        return;
    }

    json_object *detail = json_object_new_object();

    json_put_bytes(detail, "reason", cause);
    ROWS(queue->database, "put back", NUMBER(id), member(detail, "reason"), NUMBER(own_fault),
         NUMBER(own_fault ? date_now() + FIRST_PAUSE * failures * failures : 0));
    task_note(queue, id, own_fault ? "attempt_failed" : "interrupted", NULL, detail);
}

static void put_back_lapsed(struct queue *queue, int64_t date, const char *cause)
{
    json_object *lapsed = ROWS(queue->database, "lapsed", NUMBER(date));

    for (size_t i = 0; i < json_count(lapsed); i++)
        put_back(queue, json_int(json_at(lapsed, i), "id"), cause, false);
}

bool queue_recover(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    put_back_lapsed(queue, INT64_MAX, "the service stopped during the run");
    return database_end(queue->database, error);
}

json_object *queue_claim(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    put_back_lapsed(queue, date_now(), "its worker fell silent");

    int64_t id = json_int(ROW(queue->database, "next in line", NUMBER(date_now())), "id");

    if (id) {
        ROWS(queue->database, "claim", NUMBER(id), NUMBER(date_now()), lease_end());
        task_note(queue, id, "started", NULL, NULL);
    }
    return queue_hand_over(queue, ROW(queue->database, "task", NUMBER(id)), error);
}

static bool begin_with_lease(struct queue *queue, json_object *lease, const char *stage)
{
    database_begin(queue->database, DATABASE_WRITE);
    return ROW(queue->database, "renew", NUMBER(json_int(lease, "id")), NUMBER(json_int(lease, "attempts")),
               lease_end(), TEXT(stage)) ||
           !database_is_sound(queue->database);
}

bool queue_renew(struct queue *queue, json_object *lease, const char *stage, bool *held, struct error *error)
{
    *held = begin_with_lease(queue, lease, stage);
    return database_end(queue->database, error);
}

bool queue_report(struct queue *queue, json_object *lease, json_object *index, int64_t bytes, bool *held,
                  struct error *error)
{
    *held = begin_with_lease(queue, lease, NULL);
    if (*held) {
        task_judge(queue, json_int(lease, "id"), index, bytes);
        task_end(queue, json_int(lease, "id"), "reported", NULL, NULL);
    }
    return database_end(queue->database, error);
}

bool queue_fail(struct queue *queue, json_object *lease, const struct error *cause, bool own_fault,
                bool *held, struct error *error)
{
    *held = begin_with_lease(queue, lease, NULL);
    if (*held && cause->refused && own_fault)
        task_end(queue, json_int(lease, "id"), "refused", cause->message, NULL);
    else if (*held)
        put_back(queue, json_int(lease, "id"), cause->message, own_fault);
    return database_end(queue->database, error);
}

bool queue_keep_failure(struct queue *queue, json_object *lease, const char *folder, struct error *error)
{
    char *parent = storage_failures(queue->home, json_int(lease, "id"));
    char *path = xasprintf("%s/%ld", parent, json_int(lease, "attempts"));
    int64_t bytes = tree_size(folder);

    if (!begin_with_lease(queue, lease, NULL))
        queue_refuse(queue, "the task has been taken from this attempt");
    ROWS(queue->database, "add bytes", NUMBER(json_int(lease, "id")), NUMBER(bytes));
    if (database_is_sound(queue->database) &&
        !(make_folders(parent, error) &&
          (rename(folder, path) == 0 || error_system(error, "cannot make %s", path))))
        database_abandon(queue->database, error);
    free(path);
    free(parent);
    return database_end(queue->database, error);
}
