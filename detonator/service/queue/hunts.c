#include "detonator/service/queue/hunts.h"

#include "common/limits.h"
#include "detonator/service/queue/inside.h"

json_object *hunts_add(struct queue *queue, json_object *request, json_object *rules, json_object *progress,
                       const char *by, bool is_elsewhere, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    return queue_hand_over(queue,
                           ROW(queue->database, "add hunt", TEXT(json_compact(request)),
                               TEXT(json_compact(rules)), TEXT(json_compact(progress)), TEXT(by),
                               NUMBER(database_now(queue->database)),
                               TEXT(is_elsewhere ? "done" : "pending")),
                           error);
}

json_object *hunts_list(struct queue *queue, int64_t before, int64_t limit, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(
        queue, ROWS(queue->database, "hunts", NUMBER(before ? before : INT64_MAX), NUMBER(limit)), error);
}

json_object *hunts_list_applied(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(queue, ROWS(queue->database, "applied hunts", NUMBER(LIMIT_PAGE_ROWS)), error);
}

json_object *hunts_read_rules(struct queue *queue, int64_t id, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    json_object *row = ROW(queue->database, "hunt rules", NUMBER(id));

    if (!row)
        queue_refuse(queue, "there is no hunt %ld", id);
    return queue_hand_over(queue, row, error);
}

static void add_match(struct queue *queue, int64_t id, json_object *match)
{
    if (match)
        ROWS(queue->database, "add hunted", NUMBER(id), NUMBER(json_int(match, "task")),
             TEXT(json_compact(match)));
}

bool hunts_record(struct queue *queue, int64_t id, json_object *progress, json_object *match,
                  struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "record hunt", NUMBER(id), TEXT(json_compact(progress)));
    add_match(queue, id, match);
    return database_end(queue->database, error);
}

json_object *hunts_next(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(queue, ROW(queue->database, "next hunt", TEXT(NULL)), error);
}

bool hunts_advance(struct queue *queue, int64_t id, const struct hunt_step *step, struct error *error)
{
    json_object *detail = json_object_new_object();

    json_set_bytes(detail, "reason", step->reason);
    database_begin(queue->database, DATABASE_WRITE);
    if (!ROW(queue->database, "advance hunt", NUMBER(id), TEXT(step->status),
             TEXT(step->progress ? json_compact(step->progress) : NULL), member(detail, "reason")))
        queue_refuse(queue, "hunt %ld has ended", id);
    add_match(queue, id, step->match);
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
        json_object_array_put_idx(rows, i, json_object_get(json_member(json_at(rows, i), "found")));
    return queue_hand_over(queue, rows, error);
}
