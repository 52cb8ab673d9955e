/* Making tasks: from an upload or a URL, as a batch, and again from earlier ones. */
#include <string.h>

#include "common/text.h"
#include "detonator/batch/batch.h"
#include "detonator/service/api/api.h"
#include "detonator/service/api/uploads.h"
#include "detonator/service/log.h"
#include "detonator/service/order.h"

#define KEY_BYTES 255

/* Gives the queue's receipt, and sets the status. `batch` is its name, or NULL. */
static json_object *submit(struct exchange *exchange, json_object *orders, const char *batch,
                           struct error *error)
{
    const char *key = exchange->head[HEAD_IDEMPOTENCY_KEY];

    if (key && (!*key || strlen(key) > KEY_BYTES)) {
        error_refuse(error, "an Idempotency-Key has 1 to %d bytes", KEY_BYTES);
        return NULL;
    }
    if (!exchange_check_accepting(exchange, 0, error) || !uploads_check_responses(exchange, orders, error))
        return NULL;

    int64_t quota =
        queue_allowance(&exchange->service->options->values[OPTION_QUOTA], exchange_who(exchange), 0);
    json_object *receipt = queue_submit(
        exchange->queue, &(struct submitting){orders, exchange_who(exchange), batch, key, quota}, error);

    if (json_flag(receipt, "over_quota")) {
        exchange_fail(exchange, MHD_HTTP_TOO_MANY_REQUESTS, error,
                      "%s may have %ld tasks waiting, and this would be more; try again when some have run",
                      exchange_who(exchange), quota);
        json_object_put(receipt);
        return NULL;
    }
    if (!receipt)
        exchange_refused_as(exchange, MHD_HTTP_CONFLICT, error);
    if (!receipt || json_flag(receipt, "repeated"))
        return receipt;
    exchange->status = exchange->dialect == DIALECT_OWN ? MHD_HTTP_CREATED : MHD_HTTP_OK;
    FOR_EACH_ROW (order, orders) {
        LOG("submitted", {"task", NUMBER(json_int(order, "id"))}, {"by", TEXT(exchange_who(exchange))},
            {"from", TEXT(exchange->head[HEAD_ADDRESS])}, {"name", TEXT(json_text(order, "name"))},
            {"sha256", TEXT(json_text(json_at(json_member(order, "files"), 0), "sha256"))},
            {"net", TEXT(json_text(order, "net"))});
    }
    return receipt;
}

static json_object *submit_order(struct exchange *exchange, json_object *order, struct error *error)
{
    json_object *orders = json_object_new_array();

    json_append(orders, json_object_get(order));

    json_object *receipt = submit(exchange, orders, NULL, error);
    json_object *task = receipt ? api_find_task(exchange, json_int(receipt, "task"), error) : NULL;

    json_object_put(receipt);
    json_object_put(orders);
    return task;
}

json_object *api_submit_one(struct exchange *exchange, json_object *fields, struct error *error)
{
    const char *url = fields_text(fields, "url");
    json_object *order = order_begin(exchange->service), *task = NULL;

    if (uploads_count(exchange, "file") + (url != NULL) != 1)
        error_refuse(error, "a task needs one file, in the field file or as an " TYPE_BYTES
                            " body, or else a url; several files are a batch");
    else if (order_take_fields(exchange->service, order, fields, error) &&
             (url ? order_add_url(exchange->service, order, url, error)
                  : uploads_add(order, "sample", json_find(exchange->files, "field", "file"),
                                fields_text(fields, "name"), error)) &&
             uploads_add_others(exchange, order, error))
        task = submit_order(exchange, order, error);
    order_free(order);
    return task;
}

bool api_submit(struct exchange *exchange, struct error *error)
{
    return reply_json(exchange, api_submit_one(exchange, exchange->fields, error));
}

static bool check_stored(struct exchange *exchange, json_object *task, struct error *error)
{
    if (json_flag(task, "expired"))
        return exchange_fail(exchange, MHD_HTTP_GONE, error,
                             "the files of task %ld have expired; submit it again", json_int(task, "id"));
    return json_int(task, "size") || exchange_fail(exchange, MHD_HTTP_CONFLICT, error,
                                                   "task %ld has no file to run", json_int(task, "id"));
}

bool api_rerun(struct exchange *exchange, struct error *error)
{
    json_object *task = api_find_task(exchange, exchange->numbers[0], error),
                *order = task ? order_begin_again(task) : NULL;
    bool ok = task && check_stored(exchange, task, error) &&
              (json_count(exchange->files) ==
                   uploads_count(exchange, "responses") + uploads_count(exchange, "enclosed") ||
               error_refuse(error, "a re-run takes no file but responses and enclosed")) &&
              order_take_fields(exchange->service, order, exchange->fields, error) &&
              uploads_add_others(exchange, order, error) &&
              reply_json(exchange, submit_order(exchange, order, error));

    json_object_put(order);
    json_object_put(task);
    return ok;
}

static bool add_order(json_object *orders, json_object *order, struct error *error)
{
    json_append(orders, json_object_get(order));
    return json_count(orders) <= LIMIT_BATCH_TASKS ||
           error_refuse(error, "a batch may have %d tasks", LIMIT_BATCH_TASKS);
}

static bool submit_batch(struct exchange *exchange, json_object *orders, const char *name,
                         struct error *error)
{
    char *clipped = xasprintf("%.*s", (int)text_prefix_length(name, LIMIT_LABEL_BYTES), name);
    json_object *receipt = submit(exchange, orders, clipped, error);

    exchange->numbers[0] = json_int(receipt, "batch");
    json_object_put(receipt);
    free(clipped);
    return exchange->numbers[0] && api_batch(exchange, error);
}

/* Adds the file under each mode, that many times. */
static bool order_sample(struct exchange *exchange, json_object *file, json_object *modes, int64_t repeat,
                         json_object *orders, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < json_count(modes) * (size_t)repeat; i++) {
        json_object *order = order_begin(exchange->service);

        json_append(json_set_array(exchange->fields, "net"),
                    json_object_get(json_at(modes, i / (size_t)repeat)));
        ok = order_take_fields(exchange->service, order, exchange->fields, error) &&
             uploads_add(order, "sample", file, NULL, error) && uploads_add_others(exchange, order, error) &&
             add_order(orders, order, error);
        json_object_put(order);
    }
    return ok;
}

/* Files with the same name and contents are run once. */
static bool is_new(json_object *seen, json_object *file)
{
    char *key = xasprintf("%s %s", json_text(file, "sha256"), basename(json_text(file, "name")));
    bool is_first = !json_member(seen, key);

    json_set_flag(seen, key, true);
    free(key);
    return is_first;
}

bool api_submit_batch(struct exchange *exchange, struct error *error)
{
    json_object *modes = json_object_new_array(), *orders = json_object_new_array();
    int64_t repeat = 1;
    json_object *seen = json_object_new_object();
    bool ok = (uploads_count(exchange, "file") ||
               error_refuse(error, "a batch needs files, each in the field file")) &&
              fields_number(exchange->fields, "repeat", 1, BATCH_MOST_REPEATS, &repeat, error);

    fields_list(exchange->fields, "net", modes);
    if (!json_count(modes)) {
        json_append_text(modes, net_mode_name(NET_AIR_GAPPED));
        json_append_text(modes, net_mode_name(NET_SIMULATED));
    }
    for (size_t i = 0; ok && i < json_count(exchange->files); i++)
        if (json_text_is(json_at(exchange->files, i), "field", "file") &&
            is_new(seen, json_at(exchange->files, i)))
            ok = order_sample(exchange, json_at(exchange->files, i), modes, repeat, orders, error);

    size_t count = (size_t)json_object_object_length(seen);
    const char *first = json_text(json_at(orders, 0), "name"), *name = fields_text(exchange->fields, "name");
    char *usual = count > 1 ? xasprintf("%s and %zu more", first, count - 1) : xstrdup(first);

    ok = ok && submit_batch(exchange, orders, name ? name : usual, error);
    free(usual);
    json_object_put(seen);
    json_object_put(orders);
    json_object_put(modes);
    return ok;
}

struct reordering {
    struct exchange *exchange;
    json_object *known, *orders;
};

/* A re-run keeps its tags, so tasks that would be re-run alike are re-run once. */
static bool order_again(json_object *task, void *context, struct error *error)
{
    const struct reordering *again = context;

    if (json_flag(task, "expired") || !json_int(task, "size"))
        return true;

    json_object *order = order_begin_again(task);
    bool ok = order_take_fields(again->exchange->service, order, again->exchange->fields, error);
    char *identity = xasprintf("%s %s %s", json_text(order, "net"), json_compact(json_member(order, "files")),
                               json_compact(json_member(order, "options")));

    ok = ok && (json_member(again->known, identity) || add_order(again->orders, order, error));
    json_set_flag(again->known, identity, true);
    free(identity);
    json_object_put(order);
    return ok;
}

bool api_rerun_tag(struct exchange *exchange, struct error *error)
{
    const char *tag = fields_text(exchange->fields, "tag"), *batch = fields_text(exchange->fields, "batch");
    struct reordering again = {exchange, json_object_new_object(), json_object_new_array()};
    bool ok = api_each_tagged(exchange, order_again, &again, error) &&
              (json_count(again.orders) ||
               exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "no task %s %s fits and still has its file",
                             tag ? "with the tag" : "of batch", tag ? tag : batch));
    char *name = ok ? xasprintf("%s%s, again", tag ? "" : "Batch ", tag ? tag : batch) : NULL;

    ok = ok && submit_batch(exchange, again.orders, name, error);
    free(name);
    json_object_put(again.orders);
    json_object_put(again.known);
    return ok;
}
