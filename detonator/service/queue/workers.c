#include "detonator/service/queue/workers.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/stored/digest.h"
#include "detonator/service/queue/inside.h"

#define REMEMBERED (3600 * SECOND)

bool queue_heartbeat(struct queue *queue, json_object *worker, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "enlist", member(worker, "name"), NUMBER(json_int(worker, "slots")),
         TEXT(json_compact(json_member(worker, "offers"))), member(worker, "version"),
         NUMBER(queue->site.lease));
    return database_end(queue->database, error);
}

bool queue_remove_worker(struct queue *queue, const char *name, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "drop workers", TEXT(name), NUMBER(0));
    return database_end(queue->database, error);
}

json_object *queue_workers(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(queue, ROWS(queue->database, "workers", TEXT(NULL)), error);
}

bool queue_lead(struct queue *queue, const char *purpose, const char *subject)
{
    if (!queue->site.queue_url)
        return true;

    char *key = xasprintf("%s %s", purpose, digest_of_text(subject).hex);
    struct error ignored;

    database_begin(queue->database, DATABASE_READ);

    bool leads = json_flag(ROW(queue->database, "lead", TEXT(key)), "leads");

    free(key);
    return database_end(queue->database, &ignored) && leads;
}

unsigned queue_await(struct queue *queue, int64_t duration)
{
    return database_await(queue->database, duration);
}

bool queue_tidy(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock", TEXT("tallies"));
    ROWS(queue->database, "fold tallies", TEXT(NULL));
    ROWS(queue->database, "drop workers", TEXT(NULL), NUMBER(database_now(queue->database) - REMEMBERED));
    return database_end(queue->database, error);
}
