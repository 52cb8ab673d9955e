/* Opening the queue, and putting tasks in it. */
#include <stdarg.h>

#include "detonator/service/queue/inside.h"
#include "detonator/service/queue/storage.h"

/* If the database was lost and the folders were not, no new task may take an old one's report for its own. */
static bool start_numbers(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    bool started = ROW(queue->database, "numbers started", TEXT(NULL));

    if (!database_end(queue->database, error))
        return false;
    if (started)
        return true;

    int64_t last = storage_last_task(queue->home);

    database_begin(queue->database, DATABASE_WRITE);
    ROWS(queue->database, "start numbers after", NUMBER(last));
    return database_end(queue->database, error);
}

struct queue *queue_open(const char *home, struct error *error)
{
    struct queue *queue = xcalloc(1, sizeof *queue);

    queue->home = xstrdup(home);
    if (storage_prepare(home, error) && (queue->database = database_open(home, error)) &&
        start_numbers(queue, error))
        return queue;
    queue_close(queue);
    return NULL;
}

void queue_close(struct queue *queue)
{
    if (!queue)
        return;
    database_close(queue->database);
    free(queue->home);
    free(queue);
}

json_object *queue_hand_over(struct queue *queue, json_object *result, struct error *error)
{
    *error = (struct error){0};
    return database_end(queue->database, error) ? json_object_get(result) : NULL;
}

void queue_refuse(struct queue *queue, const char *format, ...)
{
    struct error error = {.refused = true};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    database_abandon(queue->database, &error);
}

/* Samples enter and leave the store only inside a transaction that writes, so none is swept while it is
 * added. */
static json_object *store_files(struct queue *queue, json_object *order, int64_t *bytes)
{
    json_object *given = json_get(order, "files"), *files = json_object_new_array();
    struct error error;

    for (size_t i = 0; i < json_count(given) && database_is_sound(queue->database); i++) {
        json_object *from = json_at(given, i), *file = json_append(files, json_object_new_object());

        if (!storage_keep(queue->home, json_text(from, "sha256"), json_text(from, "staged"), &error))
            database_abandon(queue->database, &error);
        for (const char *const *key = (const char *[]){"role", "name", "sha256", "size", NULL}; *key; key++)
            json_share(file, *key, from);
        *bytes += json_int(file, "size");
    }
    return files;
}

static int64_t add_task(struct queue *queue, json_object *order, const char *submitter, const char *key,
                        int64_t batch)
{
    int64_t bytes = 0;
    json_object *files = store_files(queue, order, &bytes), *sample = json_at(files, 0);
    int64_t id = json_int(
        ROW(queue->database, "add task", NUMBER(json_int(order, "priority")), member(order, "name"),
            member(sample, "sha256"), NUMBER(json_int(sample, "size")), member(order, "url"),
            member(order, "net"), TEXT(json_compact(json_get(order, "options"))), TEXT(json_compact(files)),
            TEXT(json_compact(json_get(order, "tags"))), member(order, "reference"), TEXT(submitter),
            TEXT(key), NUMBER(json_int(order, "parent")), NUMBER(batch), NUMBER(date_now()), NUMBER(bytes)),
        "id");

    for (size_t i = 0; i < json_count(files); i++)
        ROWS(queue->database, "add use", member(json_at(files, i), "sha256"), NUMBER(id));
    terms_add_submitted(queue, id, order);
    task_note(queue, id, "submitted", submitter, NULL);
    if (json_get(order, "input"))
        ROWS(queue->database, "add input", member(order, "input"), NUMBER(id));
    if (json_get(order, "refusal"))
        task_end(queue, id, "refused", json_text(order, "refusal"), NULL);
    json_object_put(files);
    return id;
}

static void add_tasks(struct queue *queue, const struct submitting *submitting, json_object *receipt)
{
    json_object *batch = submitting->batch ? ROW(queue->database, "add batch", TEXT(submitting->batch),
                                                 TEXT(submitting->submitter), NUMBER(date_now()))
                                           : NULL;

    json_put(receipt, "batch", json_object_get(json_get(batch, "id")));
    for (size_t i = 0; i < json_count(submitting->orders); i++) {
        int64_t id = add_task(queue, json_at(submitting->orders, i), submitting->submitter,
                              i ? NULL : submitting->key, json_int(batch, "id"));

        json_put_int(json_at(submitting->orders, i), "id", id);
        if (i == 0)
            json_put_int(receipt, "task", id);
    }
}

json_object *queue_submit(struct queue *queue, const struct submitting *submitting, struct error *error)
{
    json_object *receipt = json_object_new_object();
    json_object *sample = json_at(json_get(json_at(submitting->orders, 0), "files"), 0);

    database_begin(queue->database, DATABASE_WRITE);

    json_object *earlier =
        ROW(queue->database, "earlier request", TEXT(submitting->key), TEXT(submitting->submitter));

    json_put_flag(receipt, "repeated", earlier != NULL);
    if (!earlier) {
        add_tasks(queue, submitting, receipt);
    } else if (json_text_is(earlier, "sha256", json_text(sample, "sha256")) &&
               !json_get(earlier, "batch") == !submitting->batch) {
        json_put_int(receipt, "task", json_int(earlier, "id"));
        json_share(receipt, "batch", earlier);
    } else {
        queue_refuse(queue, "this Idempotency-Key was used for another request, which made task %ld",
                     json_int(earlier, "id"));
    }

    json_object *result = queue_hand_over(queue, receipt, error);

    json_object_put(receipt);
    return result;
}
