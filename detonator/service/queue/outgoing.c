#include "detonator/service/queue/outgoing.h"

#include "common/stored/digest.h"
#include "detonator/service/queue/inside.h"

bool queue_has_input(struct queue *queue, const char *key, bool *has, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    *has = ROW(queue->database, "input", TEXT(key));
    return database_end(queue->database, error);
}

json_object *queue_ended_inputs(struct queue *queue, const char *folder, int64_t after, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(
        queue,
        ROWS(queue->database, "ended inputs", NUMBER(after), TEXT(queue->site.queue_url ? folder : NULL)),
        error);
}

bool queue_stage_input(struct queue *queue, const char *key, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "stage input", TEXT(key));
    return database_end(queue->database, error);
}

bool queue_forget_input(struct queue *queue, const char *key, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "drop input", TEXT(key));
    return database_end(queue->database, error);
}

bool queue_set_webhooks(struct queue *queue, const struct strings *urls, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock", TEXT("webhooks"));
    ROWS(queue->database, "drop webhooks", TEXT(NULL));
    for (size_t i = 0; i < urls->count; i++) {
        struct digest digest = digest_of_text(urls->items[i]);

        ROWS(queue->database, "add webhook", TEXT(digest.hex));
    }
    ROWS(queue->database, "drop stale deliveries",
         NUMBER(database_now(queue->database) - DELIVERY_DAYS * DAY));
    return database_end(queue->database, error);
}

json_object *queue_next_delivery(struct queue *queue, const char *url, struct error *error)
{
    struct digest digest = digest_of_text(url);

    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(
        queue, ROW(queue->database, "next delivery", TEXT(digest.hex), NUMBER(database_now(queue->database))),
        error);
}

bool queue_settle_delivery(struct queue *queue, int64_t id, int64_t again, struct error *error)
{
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, again ? "put off delivery" : "drop delivery", NUMBER(id), NUMBER(again));
    return database_end(queue->database, error);
}
