/* Reading batches, and comparing their runs as the batch command does. */

#include "common/run_folder.h"
#include "detonator/results/matrix.h"
#include "detonator/results/present.h"
#include "detonator/service/api/api.h"
#include "detonator/service/storage/storage.h"

bool api_batches(struct exchange *exchange, struct error *error)
{
    int64_t before, limit;

    return api_read_page(exchange, &before, &limit, error) &&
           reply_json(exchange, api_page_of("batches", queue_batches(exchange->queue, before, limit, error),
                                            "id", limit));
}

static json_object *find_batch(struct exchange *exchange, struct error *error)
{
    int64_t id = exchange->numbers[0];
    json_object *rows = queue_batches(exchange->queue, id + 1, 1, error), *batch = json_at(rows, 0),
                *tasks = NULL;

    if (rows && (!batch || json_int(batch, "id") != id))
        exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no batch %ld", id);
    else if (rows && (tasks = api_select(exchange, &(struct selection){.batch = id}, error)))
        json_set(json_object_get(batch), "tasks", tasks);
    json_object_put(rows);
    return tasks ? batch : NULL;
}

bool api_batch(struct exchange *exchange, struct error *error)
{
    return reply_json(exchange, find_batch(exchange, error));
}

/* Groups the tasks by sample, oldest first. */
static json_object *group(json_object *tasks)
{
    json_object *samples = json_object_new_object();

    for (size_t i = json_count(tasks); i-- > 0;) {
        json_object *task = json_at(tasks, i);
        char *key = xasprintf("%s %s", json_text(task, "sha256"), json_text(task, "name"));

        if (!json_member(samples, key))
            json_set_array(samples, key);
        json_append(json_member(samples, key), json_object_get(task));
        free(key);
    }
    return samples;
}

static void add_run(struct queue *queue, json_object *task, struct matrix *matrix)
{
    struct error error;
    bool reported = json_text_is(task, "status", "reported"), read;
    char *path = reported ? queue_fetch_run(queue, json_int(task, "id"), RUN_REPORT, &error) : NULL,
         *folder = xasprintf("tasks/%ld", json_int(task, "id"));
    json_object *run = matrix_add_run(matrix, json_text(task, "net"), path, &read, &error);

    json_set_int(run, "task", json_int(task, "id"));
    json_share(run, "status", task);
    json_set_text(run, "reason",
                  read ? ""
                  : reported
                      ? json_flag(task, "expired") ? "its report has expired" : "its report cannot be read"
                  : task_has_ended(task) ? json_text(task, "reason")
                                         : json_text(task, "status"));
    json_set_text(run, "folder", read ? folder : NULL);
    free(folder);
    free(path);
}

static bool compare_sample(struct queue *queue, json_object *tasks, struct matrix *matrix,
                           struct error *error)
{
    json_object *sample = json_object_new_object();

    matrix_begin_sample(matrix, sample);
    json_share(sample, "name", json_at(tasks, 0));
    json_set_text(sample, "path", json_text(sample, "name"));
    json_share(sample, "sha256", json_at(tasks, 0));
    FOR_EACH_ROW (task, tasks)
        add_run(queue, task, matrix);

    bool ok = matrix_end_sample(matrix, error);

    json_object_put(sample);
    return ok;
}

bool api_matrix(struct exchange *exchange, struct error *error)
{
    json_object *batch = find_batch(exchange, error), *samples = group(json_member(batch, "tasks"));
    struct matrix matrix = matrix_begin();
    struct buffer text = {0};
    bool ok = batch != NULL;

    json_object_object_foreach (samples, key, tasks) {
        (void)key;
        ok = ok && compare_sample(exchange->queue, tasks, &matrix, error);
    }
    ok = ok && matrix_write(&matrix, PRESENTER_BATCH_JSON, &text, error) &&
         reply_bytes(exchange, TYPE_JSON, &text);
    buffer_free(&text);
    matrix_free(&matrix);
    json_object_put(samples);
    json_object_put(batch);
    return ok;
}
