/* What has happened to a task. */
#include "detonator/service/queue/inside.h"

void task_note(struct queue *queue, int64_t id, const char *event, const char *by, json_object *detail)
{
    ROWS(queue->database, "add history", NUMBER(id), NUMBER(database_now(queue->database)), TEXT(event),
         TEXT(by), TEXT(detail ? json_compact(detail) : "{}"));
    json_object_put(detail);
}

json_object *history_find(json_object *history, const char *event)
{
    return json_member(json_find(history, "event", event), "detail");
}

static json_object *describe_other(struct queue *queue, json_object *detail)
{
    json_object *state = detail ? ROW(queue->database, "task state", NUMBER(json_int(detail, "task"))) : NULL;
    json_object *other = state ? json_object_new_object() : NULL;

    if (other) {
        json_share_each(other, detail, "task", "option", "value");
        json_share_each(other, state, "status", "verdict", "score");
    }
    return other;
}

void task_add_retries(struct queue *queue, json_object *task)
{
    json_object *history = ROWS(queue->database, "history", NUMBER(json_int(task, "id")));

    json_set(task, "retry", describe_other(queue, history_find(history, NOTE_RETRIED)));
    json_set(task, "retry_of", describe_other(queue, history_find(history, NOTE_RETRY)));
}

json_object *verdict_of(json_object *source)
{
    json_object *verdict = json_object_new_object();

    json_share_each(verdict, source, "verdict", "score");
    return verdict;
}

json_object *task_analysed_verdict(struct queue *queue, int64_t id)
{
    json_object *history = ROWS(queue->database, "history", NUMBER(id)), *latest = NULL;

    FOR_EACH_ROW (entry, history) {
        if (json_text_is(entry, "event", "reported"))
            latest = json_member(entry, "detail");
        if (json_text_is(entry, "event", "revised"))
            latest = json_member(json_member(entry, "detail"), "after");
    }
    return verdict_of(latest);
}
