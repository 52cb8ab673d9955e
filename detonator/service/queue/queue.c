/* Opening the queue. */
#include <stdarg.h>

#include "detonator/service/queue/database/driver.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/storage/storage.h"

#define USUAL_LEASE (60 * SECOND)

void queue_raise_numbers(struct queue *queue, const char *table, int64_t number)
{
    ROWS(queue->database, "start numbers", TEXT(table));
    ROWS(queue->database, "raise numbers", TEXT(table), NUMBER(number));
}

/* A lock serves a 256th of all samples, since a server has room for few. */
void queue_lock_sample(struct queue *queue, const char *sha256, bool to_remove)
{
    char name[16];

    snprintf(name, sizeof name, "samples %.2s", sha256);
    ROWS(queue->database, to_remove ? "lock" : "lock shared", TEXT(name));
}

/* If the database was lost and the files were not, no new task may take an old one's report for its own. */
static bool adopt_store(struct queue *queue, struct error *error)
{
    int64_t last = queue->storage->last_run(queue->storage, error);

    if (last < 0)
        return false;
    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "lock", TEXT("store"));
    if (!ROW(queue->database, "store", TEXT(NULL))) {
        ROWS(queue->database, "add store", TEXT(queue->storage->name));
        queue_raise_numbers(queue, "tasks", last);
    }
    return database_end(queue->database, error);
}

static bool check_store(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    json_object *store = ROW(queue->database, "store", TEXT(NULL));

    if (!database_end(queue->database, error))
        return false;
    if (!store)
        return adopt_store(queue, error) && check_store(queue, error);
    return json_text_is(store, "url", queue->storage->name) ||
           error_refuse(error,
                        "this queue's store is %s, and the settings name %s; detonator migrate moves a queue",
                        json_text(store, "url"), queue->storage->name);
}

struct site site_local(const char *home)
{
    return (struct site){
        .home = home, .lease = USUAL_LEASE, .database = &sqlite_driver, .open_storage = storage_open_local};
}

struct queue *queue_open(const struct site *site, struct error *error)
{
    struct queue *queue = xcalloc(1, sizeof *queue);

    queue->site = *site;
    if ((queue->storage = site->open_storage(site, error)) &&
        (queue->database = database_open(site, error)) && check_store(queue, error))
        return queue;
    queue_close(queue);
    return NULL;
}

void queue_close(struct queue *queue)
{
    if (!queue)
        return;
    database_close(queue->database);
    storage_close(queue->storage);
    free(queue);
}

struct storage *queue_storage(const struct queue *queue)
{
    return queue->storage;
}

bool queue_is_out_of_reach(const struct queue *queue)
{
    return database_is_out_of_reach(queue->database);
}

json_object *queue_hand_over(struct queue *queue, json_object *result, struct error *error)
{
    *error = (struct error){0};
    return database_end(queue->database, error) ? json_object_get(result) : NULL;
}

void queue_refuse(struct queue *queue, const char *format, ...)
{
    struct error error = {.code = ERROR_REFUSED};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    database_abandon(queue->database, &error);
}
