/* Putting tasks in the queue. */
#include "detonator/service/queue/inside.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"
#include "images/names.h"

/* An upload is slow, so it comes before the transaction. That then only sees that the file is still there. */
static bool send_ahead(struct queue *queue, json_object *orders, struct error *error)
{
    for (size_t i = 0; queue->site.store_url && i < json_count(orders); i++) {
        json_object *files = json_member(json_at(orders, i), "files");

        FOR_EACH_ROW (file, files)
            if (!queue->storage->keep_sample(queue->storage, json_text(file, "sha256"),
                                             json_text(file, "staged"), error))
                return false;
    }
    return true;
}

/* A run finds an image by any long enough start of its digest, after a label or alone. */
void queue_add_ability(json_object *list, const char *kind, const char *name)
{
    const char *digest = strchr(name, '@') ? strchr(name, '@') + 1 : name;
    bool is_digest = !digest[strspn(digest, "0123456789abcdef")];
    char *text =
        is_digest ? xasprintf("%s:%.*s", kind, IMAGE_SHORT_DIGEST, digest) : xasprintf("%s:%s", kind, name);

    text_lower(text);
    json_include_text(list, text);
    free(text);
}

static json_object *list_needs(json_object *order)
{
    json_object *needs = json_object_new_array(), *options = json_member(order, "options");
    const char *image = json_text(options, "image"), *engine = json_text(options, "engine");

    queue_add_ability(needs, "net", json_text(order, "net"));
    queue_add_ability(needs, "image", *image ? image : IMAGE_AUTO);
    if (*engine && !text_fits(engine, "auto"))
        queue_add_ability(needs, "engine", engine);
    if (json_find(json_member(order, "files"), "role", "responses"))
        queue_add_ability(needs, "feature", "responses");
    return needs;
}

static json_object *store_files(struct queue *queue, json_object *order, int64_t *bytes)
{
    json_object *given = json_member(order, "files"), *files = json_object_new_array();
    struct error error;

    for (size_t i = 0; i < json_count(given) && database_is_sound(queue->database); i++) {
        json_object *from = json_at(given, i), *file = json_append_object(files);

        queue_lock_sample(queue, json_text(from, "sha256"), false);
        if (!queue->storage->keep_sample(queue->storage, json_text(from, "sha256"), json_text(from, "staged"),
                                         &error))
            database_abandon(queue->database, &error);
        json_share_each(file, from, "role", "name", "sha256", "size");
        *bytes += json_int(file, "size");
    }
    return files;
}

int64_t task_add(struct queue *queue, json_object *order, const char *submitter, const char *key,
                 int64_t batch)
{
    int64_t bytes = 0;
    json_object *files = store_files(queue, order, &bytes), *sample = json_at(files, 0),
                *needs = list_needs(order);
    int64_t id = json_int(
        ROW(queue->database, "add task", NUMBER(json_int(order, "priority")), member(order, "name"),
            member(sample, "sha256"), NUMBER(json_int(sample, "size")), member(order, "url"),
            member(order, "net"), TEXT(json_compact(json_member(order, "options"))),
            TEXT(json_compact(files)), TEXT(json_compact(json_member(order, "tags"))),
            member(order, "reference"), TEXT(submitter), TEXT(key), NUMBER(json_int(order, "parent")),
            NUMBER(batch), NUMBER(database_now(queue->database)), NUMBER(bytes), TEXT(json_compact(needs))),
        "id");

    FOR_EACH_ROW (file, files)
        ROWS(queue->database, "add use", member(file, "sha256"), NUMBER(id));
    terms_add_submitted(queue, id, order);
    task_note(queue, id, "submitted", submitter, NULL);
    if (json_member(order, "input"))
        ROWS(queue->database, "add input", member(order, "input"), NUMBER(id), member(order, "folder"));
    if (json_member(order, "refusal"))
        task_end(queue, id, "refused", json_text(order, "refusal"), NULL);
    json_object_put(needs);
    json_object_put(files);
    return id;
}

static void add_tasks(struct queue *queue, const struct submitting *submitting, json_object *receipt)
{
    json_object *batch = submitting->batch
                             ? ROW(queue->database, "add batch", TEXT(submitting->batch),
                                   TEXT(submitting->submitter), NUMBER(database_now(queue->database)))
                             : NULL;

    json_set(receipt, "batch", json_object_get(json_member(batch, "id")));
    for (size_t i = 0; i < json_count(submitting->orders); i++) {
        int64_t id = task_add(queue, json_at(submitting->orders, i), submitting->submitter,
                              i ? NULL : submitting->key, json_int(batch, "id"));

        json_set_int(json_at(submitting->orders, i), "id", id);
        if (i == 0)
            json_set_int(receipt, "task", id);
    }
}

static bool exceeds_quota(struct queue *queue, const struct submitting *submitting)
{
    if (!submitting->quota)
        return false;
    ROWS(queue->database, "lock", TEXT(submitting->submitter));
    return json_int(ROW(queue->database, "count waiting", TEXT(submitting->submitter)), "total") +
               (int64_t)json_count(submitting->orders) >
           submitting->quota;
}

static json_object *submit(struct queue *queue, const struct submitting *submitting, struct error *error)
{
    json_object *receipt = json_object_new_object();
    json_object *sample = json_at(json_member(json_at(submitting->orders, 0), "files"), 0);

    database_begin(queue->database, DATABASE_WRITE);
    if (submitting->key)
        ROWS(queue->database, "lock", TEXT(submitting->key));

    json_object *earlier =
        ROW(queue->database, "earlier request", TEXT(submitting->key), TEXT(submitting->submitter));

    json_set_flag(receipt, "repeated", earlier != NULL);
    if (!earlier && exceeds_quota(queue, submitting)) {
        json_set_flag(receipt, "over_quota", true);
    } else if (!earlier) {
        add_tasks(queue, submitting, receipt);
    } else if (json_text_is(earlier, "sha256", json_text(sample, "sha256")) &&
               !json_member(earlier, "batch") == !submitting->batch) {
        json_set_int(receipt, "task", json_int(earlier, "id"));
        json_share(receipt, "batch", earlier);
    } else {
        queue_refuse(queue, "this Idempotency-Key was used for another request, which made task %ld",
                     json_int(earlier, "id"));
    }

    json_object *result = queue_hand_over(queue, receipt, error);

    json_object_put(receipt);
    return result;
}

/* The next sweep removes those that no task uses. */
static void disown_files(struct queue *queue, json_object *orders)
{
    struct error ignored;

    database_begin(queue->database, DATABASE_WRITE);
    FOR_EACH_ROW (order, orders) {
        json_object *files = json_member(order, "files");

        FOR_EACH_ROW (file, files)
            ROWS(queue->database, "litter sample", member(file, "sha256"));
    }
    database_end(queue->database, &ignored);
}

json_object *queue_submit(struct queue *queue, const struct submitting *submitting, struct error *error)
{
    json_object *receipt =
        send_ahead(queue, submitting->orders, error) ? submit(queue, submitting, error) : NULL;

    if ((!receipt || json_flag(receipt, "repeated") || json_flag(receipt, "over_quota")) &&
        !queue_is_out_of_reach(queue))
        disown_files(queue, submitting->orders);
    return receipt;
}
