/* The history holds them, and the task's own verdict is the one in force. */
#include "detonator/service/queue/rulings.h"

#include "common/limits.h"
#include "common/scores.h"
#include "common/text.h"
#include "detonator/service/queue/inside.h"

#define RULINGS "overruled restored"

/* Locks the task, and gives its state. */
static json_object *begin_remark(struct queue *queue, int64_t id)
{
    size_t count = 0;

    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock task", NUMBER(id));

    json_object *history = ROWS(queue->database, "history", NUMBER(id));

    FOR_EACH_ROW (entry, history)
        count += text_fits_any(json_text(entry, "event"), "commented " RULINGS);
    if (count >= LIMIT_COMMENTS)
        queue_refuse(queue, "a task may have %d comments and rulings", LIMIT_COMMENTS);

    json_object *state = ROW(queue->database, "task state", NUMBER(id));

    if (!state)
        queue_refuse(queue, "there is no task %ld", id);
    return state;
}

bool queue_comment(struct queue *queue, int64_t id, const char *text, const char *by, struct error *error)
{
    json_object *comment = json_object_new_object();

    begin_remark(queue, id);
    json_set_text(comment, "text", text);
    json_set_text(comment, "by", by);
    task_note(queue, id, "commented", by, json_object_get(comment));
    task_announce(queue, id, "task.commented", NULL, comment);
    json_object_put(comment);
    return database_end(queue->database, error);
}

/* Another label gets its lowest score, so that a tool which goes by the score agrees. */
static json_object *choose_verdict(json_object *analysed, const char *label)
{
    json_object *verdict = verdict_of(analysed);

    if (label && !json_text_is(verdict, "verdict", label)) {
        json_set_text(verdict, "verdict", label);
        json_set_int(verdict, "score",
                     text_is(label, "malicious")    ? SCORE_MALICIOUS
                     : text_is(label, "suspicious") ? SCORE_SUSPICIOUS
                                                    : 0);
    }
    return verdict;
}

bool queue_overrule(struct queue *queue, int64_t id, const char *verdict, const char *reason, const char *by,
                    struct error *error)
{
    json_object *state = begin_remark(queue, id), *analysed = task_analysed_verdict(queue, id),
                *after = choose_verdict(analysed, verdict), *detail = verdict_of(after),
                *before = json_set(detail, "before", verdict_of(state));

    if (!json_text_is(state, "status", "reported"))
        queue_refuse(queue, "task %ld has no verdict to overrule: it is %s", id, json_text(state, "status"));
    else if (!verdict && !json_member(state, "ruling"))
        queue_refuse(queue, "the verdict of task %ld is the analysis's already", id);
    json_set(detail, "after", after);
    json_set_text(detail, "reason", reason);
    json_set_text(detail, "by", by);
    json_set_text(detail, "time", date_text(database_now(queue->database)).text);
    ROWS(queue->database, "set verdict", NUMBER(id), member(after, "verdict"),
         NUMBER(json_int(after, "score")));
    task_note(queue, id, verdict ? "overruled" : "restored", by, json_object_get(detail));
    task_announce(queue, id, "task.revised", before, NULL);
    json_object_put(detail);
    json_object_put(analysed);
    return database_end(queue->database, error);
}

json_object *task_describe_later(json_object *task)
{
    json_object *later = json_object_new_object(), *history = json_member(task, "history");

    json_share(later, "ruling", task);
    FOR_EACH_ROW (entry, history)
        if (text_fits_any(json_text(entry, "event"), RULINGS))
            json_set_text(later, "changed", json_text(entry, "time"));
    return later;
}
