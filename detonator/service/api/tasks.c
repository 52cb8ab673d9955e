/* Finding, following, cancelling and deleting tasks. */
#include <fcntl.h>

#include "common/run_folder.h"
#include "detonator/results/present.h"
#include "detonator/service/api/api.h"
#include "detonator/service/storage/storage.h"
#include "reports/analysis/role.h"

#define USUAL_ROWS 50

json_object *api_find_task(struct exchange *exchange, int64_t id, struct error *error)
{
    json_object *task = queue_task(exchange->queue, id, error);

    if (!task && !*error->message)
        exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no task %ld", id);
    return service_explain(exchange->service, task);
}

json_object *api_select(struct exchange *exchange, const struct selection *selection, struct error *error)
{
    json_object *tasks = queue_list(exchange->queue, selection, error);

    FOR_EACH_ROW (task, tasks)
        service_explain(exchange->service, task);
    return tasks;
}

static bool read_filters(json_object *fields, struct selection *selection, struct error *error)
{
    selection->tag = fields_text(fields, "tag");
    return fields_choice(fields, "status", (const char *[]){TASK_STATUSES, NULL}, &selection->status,
                         error) &&
           fields_choice(fields, "verdict", (const char *[]){ANALYSIS_LABELS, NULL}, &selection->verdict,
                         error) &&
           fields_number(fields, "batch", 1, INT64_MAX, &selection->batch, error) &&
           fields_date(fields, "since", &selection->since, error);
}

bool api_each_tagged(struct exchange *exchange, task_visitor *visit, void *context, struct error *error)
{
    struct selection selection = {.limit = LIMIT_PAGE_ROWS};

    if (!read_filters(exchange->fields, &selection, error))
        return false;
    if ((!selection.tag && !selection.batch) || json_count(json_member(exchange->fields, "tag")) > 1)
        return error_refuse(error, "this needs one tag, or a batch");
    return queue_each(exchange->queue, selection, visit, context, error);
}

bool api_read_page(struct exchange *exchange, int64_t *before, int64_t *limit, struct error *error)
{
    *before = 0;
    *limit = USUAL_ROWS;
    return fields_number(exchange->fields, "before", 1, INT64_MAX, before, error) &&
           fields_number(exchange->fields, "limit", 1, LIMIT_PAGE_ROWS, limit, error);
}

json_object *api_page_of(const char *key, json_object *rows, const char *number, int64_t limit)
{
    json_object *page = wrapped(key, rows), *last = json_at(rows, (size_t)limit - 1);

    if (page)
        json_set(page, "next",
                 json_member(last, "same_behaviour") ? NULL : json_object_get(json_member(last, number)));
    return page;
}

bool api_list(struct exchange *exchange, struct error *error)
{
    json_object *fields = exchange->fields;
    struct selection selection = {.search = fields_text(fields, "q")};

    return api_read_page(exchange, &selection.before, &selection.limit, error) &&
           read_filters(fields, &selection, error) &&
           reply_json(exchange,
                      api_page_of("tasks", api_select(exchange, &selection, error), "id", selection.limit));
}

bool api_search(struct exchange *exchange, struct error *error)
{
    return (fields_text(exchange->fields, "q") ||
            error_refuse(error, "q must have the text to search for")) &&
           api_list(exchange, error);
}

bool api_task(struct exchange *exchange, struct error *error)
{
    return reply_json(exchange, api_find_task(exchange, exchange->numbers[0], error));
}

/* The file is absent before the guest starts and after the run, and there is then nothing to show. */
static json_object *read_live(const struct service *service, json_object *task)
{
    char *folder = storage_attempt(service->home, task), *path = xasprintf("%s/" RUN_EVENTS, folder);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct buffer text = {0};
    struct error ignored;
    json_object *live = fd >= 0 && present_file(PRESENTER_LIVE, fd, &text, NULL, &ignored)
                            ? json_parse_object(text.data, text.length)
                            : NULL;

    if (!live) {
        live = wrapped("processes", json_object_new_array());
        json_set_flag(live, "more", false);
    }
    buffer_free(&text);
    close_fd(&fd);
    free(path);
    free(folder);
    return live;
}

bool api_progress(struct exchange *exchange, struct error *error)
{
    json_object *task = api_find_task(exchange, exchange->numbers[0], error);
    json_object *progress = task ? read_live(exchange->service, task) : NULL;

    if (task)
        json_set(progress, "task", task);
    return reply_json(exchange, progress);
}

bool api_check_task(struct exchange *exchange, int64_t id, struct error *error)
{
    json_object *task = api_find_task(exchange, id, error);
    bool exists = task != NULL;

    json_object_put(task);
    return exists;
}

static bool cancel(struct exchange *exchange, int64_t id, struct error *error)
{
    if (!queue_cancel(exchange->queue, id, exchange_who(exchange), error))
        return false;
    exchange_log(exchange, "cancelled", id, NULL);
    return true;
}

bool api_cancel(struct exchange *exchange, struct error *error)
{
    int64_t id = exchange->numbers[0];

    return api_check_task(exchange, id, error) &&
           (cancel(exchange, id, error) || exchange_refused_as(exchange, MHD_HTTP_CONFLICT, error)) &&
           api_task(exchange, error);
}

/* If the files cannot be swept now, retention does that and says why. */
bool api_remove(struct exchange *exchange, int64_t id, struct error *error)
{
    json_object *task = api_find_task(exchange, id, error);
    bool ok = task && queue_delete(exchange->queue, id, exchange_who(exchange), error);
    struct error ignored;

    if (ok) {
        exchange_log(exchange, "deleted", id, json_text(task, "sha256"));
        queue_sweep(exchange->queue, &ignored);
    }
    json_object_put(task);
    return ok;
}

bool api_delete(struct exchange *exchange, struct error *error)
{
    return api_remove(exchange, exchange->numbers[0], error) &&
           reply_json(exchange, wrapped("count", json_object_new_int(1)));
}

struct tag_action {
    struct exchange *exchange;
    bool (*act)(struct exchange *exchange, int64_t id, struct error *error);
    int64_t count;
};

/* A task that has meanwhile ended or gone is no failure. */
static bool act_on_task(json_object *task, void *context, struct error *error)
{
    struct tag_action *action = context;
    bool done = action->act(action->exchange, json_int(task, "id"), error);
    bool ok = done || error->code == ERROR_REFUSED || action->exchange->status == MHD_HTTP_NOT_FOUND;

    action->count += done;
    action->exchange->status = 0;
    return ok;
}

/* Newest first, so that no worker starts a task that is about to go. */
static bool act_on_tag(struct exchange *exchange, bool (*act)(struct exchange *, int64_t, struct error *),
                       struct error *error)
{
    struct tag_action action = {exchange, act, 0};

    return api_each_tagged(exchange, act_on_task, &action, error) &&
           reply_json(exchange, wrapped("count", json_object_new_int64(action.count)));
}

bool api_cancel_tag(struct exchange *exchange, struct error *error)
{
    return act_on_tag(exchange, cancel, error);
}

bool api_delete_tag(struct exchange *exchange, struct error *error)
{
    return act_on_tag(exchange, api_remove, error);
}
