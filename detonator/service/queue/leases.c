/* Handing tasks to workers, and taking them back. */
#include "common/limits.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"

#define FIRST_PAUSE (2 * SECOND)

static struct value lease_end(const struct queue *queue)
{
    return NUMBER(database_now(queue->database) + queue->site.lease);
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

    json_set_bytes(detail, "reason", cause);
    ROWS(queue->database, "put back", NUMBER(id), member(detail, "reason"), NUMBER(own_fault),
         NUMBER(own_fault ? database_now(queue->database) + FIRST_PAUSE * failures * failures : 0));
    task_note(queue, id, own_fault ? "attempt_failed" : "interrupted", NULL, detail);
}

static void put_back_each(struct queue *queue, json_object *tasks, const char *cause)
{
    FOR_EACH_ROW (task, tasks)
        put_back(queue, json_int(task, "id"), cause, false);
}

bool queue_recover(struct queue *queue, const char *worker, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    put_back_each(queue, ROWS(queue->database, "held", TEXT(worker)), "the service stopped during the run");
    return database_end(queue->database, error);
}

json_object *queue_claim(struct queue *queue, json_object *worker, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);

    struct value now = NUMBER(database_now(queue->database));

    put_back_each(queue, ROWS(queue->database, "lapsed", now), "its worker fell silent");

    int64_t id = shares_choose_task(queue, worker ? json_compact(json_member(worker, "offers")) : NULL);

    if (id) {
        ROWS(queue->database, "claim", NUMBER(id), now, lease_end(queue), member(worker, "name"));
        task_note(queue, id, "started", member(worker, "name").text, NULL);
    }
    return queue_hand_over(queue, id ? ROW(queue->database, "task", NUMBER(id)) : NULL, error);
}

static bool begin_with_lease(struct queue *queue, json_object *lease, const char *stage)
{
    database_begin(queue->database, DATABASE_WRITE);
    return ROW(queue->database, "renew", NUMBER(json_int(lease, "id")), NUMBER(json_int(lease, "attempts")),
               lease_end(queue), TEXT(stage)) ||
           !database_is_sound(queue->database);
}

bool queue_renew(struct queue *queue, json_object *lease, const char *stage, bool *held, struct error *error)
{
    *held = begin_with_lease(queue, lease, stage);
    return database_end(queue->database, error);
}

/* The key is kept as a term of the task's own, so a hunt leaves it. */
static void note_reuse(struct queue *queue, int64_t id, json_object *index)
{
    if (*json_text(index, "reusable"))
        ROWS(queue->database, "add reusable", member(index, "reusable"), NUMBER(id));
    if (json_int(index, "reused")) {
        json_object *detail = json_object_new_object();

        json_set_int(detail, "task", json_int(index, "reused"));
        task_note(queue, id, "reused", NULL, detail);
    }
}

json_object *queue_find_reusable(struct queue *queue, const char *key, int64_t age, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(
        queue, ROW(queue->database, "reusable", TEXT(key), NUMBER(database_now(queue->database) - age)),
        error);
}

bool queue_report(struct queue *queue, json_object *lease, json_object *index, int64_t bytes,
                  unsigned retries, bool *held, struct error *error)
{
    *held = begin_with_lease(queue, lease, NULL);
    if (*held) {
        task_judge(queue, json_int(lease, "id"), index, bytes);
        note_reuse(queue, json_int(lease, "id"), index);
        task_retry(queue, json_int(lease, "id"), json_member(index, "retry"), retries);
        task_end(queue, json_int(lease, "id"), "reported", NULL, NULL);
    }
    return database_end(queue->database, error);
}

bool queue_fail(struct queue *queue, json_object *lease, const struct error *cause, bool own_fault,
                bool *held, struct error *error)
{
    *held = begin_with_lease(queue, lease, NULL);
    if (*held && cause->code == ERROR_REFUSED && own_fault)
        task_end(queue, json_int(lease, "id"), "refused", cause->message, NULL);
    else if (*held)
        put_back(queue, json_int(lease, "id"), cause->message, own_fault);
    return database_end(queue->database, error);
}

bool queue_hand_back(struct queue *queue, json_object *lease, const char *image, bool *held,
                     struct error *error)
{
    int64_t id = json_int(lease, "id");
    char *cause = xasprintf("its worker lacks the image %s", image);

    *held = begin_with_lease(queue, lease, NULL);

    json_object *needs = json_member(ROW(queue->database, "task state", NUMBER(id)), "needs");

    if (*held && needs) {
        queue_add_ability(needs, "image", image);
        ROWS(queue->database, "set needs", NUMBER(id), TEXT(json_compact(needs)));
        put_back(queue, id, cause, false);
    }
    free(cause);
    return database_end(queue->database, error);
}

/* Storing may be slow, so it is outside the transaction. If the task has meanwhile gone, so does the folder.
 */
bool queue_keep_failure(struct queue *queue, json_object *lease, const char *folder, struct error *error)
{
    int64_t id = json_int(lease, "id"), bytes = tree_size(folder);

    if (!queue->storage->keep_failure(queue->storage, id, json_compact(json_member(lease, "attempts")),
                                      folder, error))
        return false;
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "add bytes", NUMBER(id), NUMBER(bytes));
    if (!ROW(queue->database, "keeps files", NUMBER(id)))
        ROWS(queue->database, "litter folder", NUMBER(id));
    return database_end(queue->database, error);
}
