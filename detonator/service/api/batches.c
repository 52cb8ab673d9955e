/* Reading batches, and comparing their runs as the batch command does. */
#include <string.h>

#include "common/run_folder.h"
#include "detonator/batch/batch.h"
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
        json_put(json_object_get(batch), "tasks", tasks);
    json_object_put(rows);
    return tasks ? batch : NULL;
}

bool api_batch(struct exchange *exchange, struct error *error)
{
    return reply_json(exchange, find_batch(exchange, error));
}

/* Groups the tasks by sample, oldest first, and lists the modes. */
static json_object *group(json_object *tasks, json_object *modes)
{
    json_object *samples = json_object_new_object();

    for (size_t i = json_count(tasks); i-- > 0;) {
        json_object *task = json_at(tasks, i);
        char *key = xasprintf("%s %s", json_text(task, "sha256"), json_text(task, "name"));

        if (!json_get(samples, key))
            json_put(samples, key, json_object_new_array());
        json_append(json_get(samples, key), json_object_get(task));
        json_include_text(modes, json_text(task, "net"));
        free(key);
    }
    return samples;
}

static void add_run(struct queue *queue, json_object *task, json_object *runs, struct buffer *reports)
{
    struct error error;
    bool reported = json_text_is(task, "status", "reported");
    char *path = reported ? queue_fetch_run(queue, json_int(task, "id"), RUN_REPORT, &error) : NULL,
         *folder = xasprintf("tasks/%ld", json_int(task, "id"));
    json_object *run = json_append(runs, json_object_new_object());
    bool read = path && present_add_report(reports, path, &error);
    int64_t turn = 0;

    if (!path)
        present_add_text(reports, "");
    json_share(run, "net", task);
    for (size_t i = 0; i < json_count(runs); i++)
        turn += json_text_is(json_at(runs, i), "net", json_text(task, "net"));
    json_put_int(run, "turn", turn);
    json_put_int(run, "task", json_int(task, "id"));
    json_share(run, "status", task);
    json_put_text(run, "reason",
                  read ? ""
                  : reported
                      ? json_flag(task, "expired") ? "its report has expired" : "its report cannot be read"
                  : task_has_ended(task) ? json_text(task, "reason")
                                         : json_text(task, "status"));
    json_put_text(run, "folder", read ? folder : NULL);
    free(folder);
    free(path);
}

static bool compare_sample(struct queue *queue, json_object *tasks, json_object *head,
                           struct buffer *completed, struct error *error)
{
    json_object *sample = json_object_new_object(), *runs = json_put(sample, "runs", json_object_new_array());
    struct buffer reports = {0};

    json_share(sample, "name", json_at(tasks, 0));
    json_put_text(sample, "path", json_text(sample, "name"));
    json_share(sample, "sha256", json_at(tasks, 0));
    for (size_t i = 0; i < json_count(tasks); i++) {
        add_run(queue, json_at(tasks, i), runs, &reports);
        if (json_int(json_at(runs, i), "turn") > json_int(head, "repeat"))
            json_put_int(head, "repeat", json_int(json_at(runs, i), "turn"));
    }

    bool ok = present_sample(sample, &reports, completed, error);

    buffer_free(&reports);
    json_object_put(sample);
    return ok;
}

bool api_matrix(struct exchange *exchange, struct error *error)
{
    json_object *batch = find_batch(exchange, error), *head = wrapped("modes", json_object_new_array());
    json_object *samples = group(json_get(batch, "tasks"), json_get(head, "modes"));
    struct buffer completed = {0}, documents = {0}, text = {0};
    bool ok = batch != NULL;

    json_put_int(head, "format", BATCH_FORMAT);
    json_object_object_foreach (samples, key, tasks) {
        (void)key;
        ok = ok && compare_sample(exchange->queue, tasks, head, &completed, error);
    }
    present_add_text(&documents, json_compact(head));
    buffer_add(&documents, buffer_text(&completed), completed.length);
    ok = ok && present(PRESENTER_BATCH_JSON, &documents, &text, NULL, error) &&
         reply_bytes(exchange, TYPE_JSON, &text);
    buffer_free(&text);
    buffer_free(&documents);
    buffer_free(&completed);
    json_object_put(samples);
    json_object_put(head);
    json_object_put(batch);
    return ok;
}
