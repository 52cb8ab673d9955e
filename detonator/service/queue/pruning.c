/* Removes what is left of old tasks and hunts, so that the database stops growing. */
#include "common/limits.h"
#include "detonator/service/queue/inside.h"

bool queue_add_indexes(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock", TEXT("format"));
    ROWS(queue->database, "index by submitter", TEXT(NULL));
    ROWS(queue->database, "index of expired", TEXT(NULL));
    return database_end(queue->database, error);
}

bool queue_prune(struct queue *queue, int64_t date, bool *found, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    int64_t task = json_int(ROW(queue->database, "oldest expired", NUMBER(date)), "id"),
            hunt = task ? 0
                        : json_int(ROW(queue->database, "oldest hunt", NUMBER(date), NUMBER(LIMIT_PAGE_ROWS)),
                                   "id");

    *found = task || hunt;
    if (!database_end(queue->database, error))
        return false;
    if (task)
        return queue_delete(queue, task, "retention", error);
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "drop matches", NUMBER(hunt));
    ROWS(queue->database, "drop hunt", NUMBER(hunt));
    ROWS(queue->database, "drop old tokens", NUMBER(date));
    ROWS(queue->database, "drop sessions", TEXT(NULL), NUMBER(database_now(queue->database)));
    return database_end(queue->database, error);
}
