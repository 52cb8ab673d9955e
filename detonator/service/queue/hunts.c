#include "detonator/service/queue/hunts.h"

#include "detonator/service/queue/inside.h"

json_object *hunts_add(struct queue *queue, json_object *request, json_object *rules, json_object *progress,
                       const char *by, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    return queue_hand_over(queue,
                           ROW(queue->database, "add hunt", TEXT(json_compact(request)),
                               TEXT(json_compact(rules)), TEXT(json_compact(progress)), TEXT(by),
                               NUMBER(database_now(queue->database))),
                           error);
}

json_object *hunts_list(struct queue *queue, int64_t before, int64_t limit, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(
        queue, ROWS(queue->database, "hunts", NUMBER(before ? before : INT64_MAX), NUMBER(limit)), error);
}

json_object *hunts_next(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(queue, ROW(queue->database, "next hunt", TEXT(NULL)), error);
}

bool hunts_advance(struct queue *queue, int64_t id, const struct hunt_step *step, struct error *error)
{
    json_object *detail = json_object_new_object();

    json_put_bytes(detail, "reason", step->reason);
    database_begin(queue->database, DATABASE_WRITE);
    if (!ROW(queue->database, "advance hunt", NUMBER(id), TEXT(step->status),
             TEXT(step->progress ? json_compact(step->progress) : NULL), member(detail, "reason")))
        queue_refuse(queue, "hunt %ld has ended", id);
    if (step->match)
        ROWS(queue->database, "add hunted", NUMBER(id), NUMBER(json_int(step->match, "task")),
             TEXT(json_compact(step->match)));
    json_object_put(detail);
    return database_end(queue->database, error);
}

json_object *hunts_matches(struct queue *queue, int64_t id, int64_t before, int64_t limit,
                           struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    json_object *rows =
        ROWS(queue->database, "hunted", NUMBER(id), NUMBER(before ? before : INT64_MAX), NUMBER(limit));

    for (size_t i = 0; i < json_count(rows); i++)
        json_object_array_put_idx(rows, i, json_object_get(json_get(json_at(rows, i), "found")));
    return queue_hand_over(queue, rows, error);
}
