/* The routes of Cuckoo 2 and of CAPE, which differ mostly in how they wrap a reply. */
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/service/api/api.h"
#include "detonator/service/api/cuckoo_fields.h"
#include "detonator/service/http/packer.h"

/* Takes over the value. Cuckoo has it under `key`, or bare. */
static bool reply_as(struct exchange *exchange, const char *key, json_object *value)
{
    bool cape = exchange->dialect == DIALECT_CAPE;
    json_object *reply = cape || key ? wrapped(cape ? "data" : key, value) : value;

    if (reply && cape)
        json_set_flag(reply, "error", false);
    return reply_json(exchange, reply);
}

/* The tasks whose own sample has this hash. Search also finds those that only dropped such a file. */
static json_object *find_by_hash(struct exchange *exchange, const char *hash, struct error *error)
{
    char *query = xasprintf("hash:%.*s", hash[strspn(hash, "0123456789abcdefABCDEF")] ? 0 : 64, hash);
    json_object *tasks =
        api_select(exchange, &(struct selection){.search = query, .limit = LIMIT_PAGE_ROWS}, error);

    for (size_t i = json_count(tasks); run_is_content_name(hash) && i-- > 0;)
        if (!json_text_is(json_at(tasks, i), "sha256", hash))
            json_object_array_del_idx(tasks, i, 1);
    free(query);
    return tasks;
}

static bool check_unique(struct exchange *exchange, struct error *error)
{
    const char *sha256 = json_text(json_at(exchange->files, 0), "sha256");
    bool unique = false;

    if (!fields_flag(exchange->fields, "unique", &unique, error))
        return false;
    if (!unique || !*sha256)
        return true;

    json_object *tasks = find_by_hash(exchange, sha256, error);
    bool ok = tasks &&
              (!json_count(tasks) || error_refuse(error, "This file has already been submitted, as task %ld",
                                                  json_int(json_at(tasks, 0), "id")));

    json_object_put(tasks);
    return ok;
}

bool cuckoo_create(struct exchange *exchange, struct error *error)
{
    json_object *fields = json_object_new_object(), *reply = NULL;
    json_object *task = cuckoo_translate(exchange->fields, fields, error) && check_unique(exchange, error)
                            ? api_submit_one(exchange, fields, error)
                            : NULL;

    if (task) {
        reply = wrapped("task_id", json_object_get(json_member(task, "id")));
        json_append(json_set_array(reply, "task_ids"), json_object_get(json_member(task, "id")));
    }
    json_object_put(task);
    json_object_put(fields);
    return reply_as(exchange, NULL, reply);
}

static const char *status_of(json_object *task)
{
    return text_fits_any(json_text(task, "status"), "pending running reported") ? json_text(task, "status")
                                                                                : "failed_analysis";
}

static void put_date(json_object *object, const char *key, const char *date)
{
    char *text = *date ? xasprintf("%.10s %.8s", date, date + strlen("2031-04-01T")) : NULL;

    json_set_text(object, key, text);
    free(text);
}

static json_object *describe_sample(json_object *task)
{
    json_object *sample = json_object_new_object();

    json_share_each(sample, task, "id", "sha256");
    json_set_int(sample, "file_size", json_int(task, "size"));
    json_set_text(sample, "file_type", json_text(task, "type"));
    return sample;
}

static json_object *describe_task(json_object *task)
{
    json_object *view = json_object_new_object(), *tags = json_member(task, "tags"),
                *errors = json_set_array(view, "errors");

    json_share_each(view, task, "id", "priority", "tags");
    json_set_text(view, "status", status_of(task));
    json_set_text(view, "target", json_text(task, "name"));
    json_set_text(view, "category", json_member(task, "url") ? "url" : "file");
    json_set_text(view, "platform", "linux");
    json_set_text(view, "route", json_text(task, "net"));
    json_set_text(view, "custom", json_text(task, "reference"));
    json_set_text(view, "owner", "");
    FOR_EACH_ROW (tag, tags)
        if (text_starts_with(json_as_text(tag), "owner:"))
            json_set_text(view, "owner", json_as_text(tag) + strlen("owner:"));
    json_set_int(view, "timeout", strtoll(json_text(json_member(task, "options"), "timeout"), NULL, 10));
    put_date(view, "added_on", json_text(task, "created"));
    put_date(view, "started_on", json_text(task, "started"));
    put_date(view, "completed_on", json_text(task, "ended"));
    json_set_int(view, "sample_id", json_int(task, "id"));
    json_set(view, "sample", describe_sample(task));
    if (task_has_ended(task) && json_member(task, "reason"))
        json_append_text(errors, json_text(task, "reason"));
    return view;
}

/* Takes over the list. */
static json_object *describe_tasks(json_object *tasks)
{
    for (size_t i = 0; i < json_count(tasks); i++)
        json_object_array_put_idx(tasks, i, describe_task(json_at(tasks, i)));
    return tasks;
}

bool cuckoo_view(struct exchange *exchange, struct error *error)
{
    json_object *task = api_find_task(exchange, exchange->numbers[0], error),
                *view = task ? describe_task(task) : NULL;

    json_object_put(task);
    return reply_as(exchange, "task", view);
}

bool cape_status(struct exchange *exchange, struct error *error)
{
    json_object *task = api_find_task(exchange, exchange->numbers[0], error),
                *status = task ? json_object_new_string(status_of(task)) : NULL;

    json_object_put(task);
    return reply_as(exchange, NULL, status);
}

bool cuckoo_list(struct exchange *exchange, struct error *error)
{
    int64_t limit = exchange->numbers[0];
    struct selection selection = {.limit = limit && limit < LIMIT_PAGE_ROWS ? limit : LIMIT_PAGE_ROWS,
                                  .offset = exchange->numbers[1]};

    return reply_as(exchange, "tasks", describe_tasks(api_select(exchange, &selection, error)));
}

bool cape_search(struct exchange *exchange, struct error *error)
{
    text_lower(exchange->word);
    return reply_as(exchange, NULL, describe_tasks(find_by_hash(exchange, exchange->word, error)));
}

bool cuckoo_file(struct exchange *exchange, struct error *error)
{
    text_lower(exchange->word);

    json_object *tasks = find_by_hash(exchange, exchange->word, error),
                *sample = json_count(tasks) ? describe_sample(json_at(tasks, json_count(tasks) - 1)) : NULL;

    if (tasks && !sample)
        exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "File not found");
    json_object_put(tasks);
    return reply_as(exchange, "sample", sample);
}

bool cuckoo_delete(struct exchange *exchange, struct error *error)
{
    return api_remove(exchange, exchange->numbers[0], error) &&
           reply_as(exchange, "status", json_object_new_string("OK"));
}

bool cuckoo_status(struct exchange *exchange, struct error *error)
{
    json_object *own = api_describe_service(exchange, error), *counts = json_member(own, "tasks");

    if (!own)
        return false;

    json_object *status = wrapped("tasks", json_object_get(counts)),
                *machines = json_set_object(status, "machines");
    int64_t total = 0, idle = json_int(own, "workers") - json_int(counts, "running");

    FOR_EACH_WORD (name, TASK_STATUSES)
        total += json_int(counts, name);
    json_set_int(counts, "total", total);
    json_set_int(counts, "completed", 0);
    json_set_text(status, "version", DETONATOR_VERSION);
    json_set_text(status, "hostname", "detonator");
    json_set_int(status, "protocol_version", 1);
    json_set_int(machines, "total", json_int(own, "workers"));
    json_set_int(machines, "available", idle > 0 ? idle : 0);
    json_object_put(own);
    return reply_as(exchange, NULL, status);
}

/* These two are what Cuckoo's clients expect, so they have no password. */
static bool reply_tar(struct exchange *exchange, bool all, struct error *error)
{
    struct packing_list list = {0};
    char *run = api_find_run(exchange, exchange->numbers[0], NULL, error);

    if (!run || (all && !api_present(exchange, "cuckoo", 0, &list.text, error))) {
        buffer_free(&list.text);
        free(run);
        return false;
    }

    char *dropped = xasprintf("%s/" RUN_DROPPED, run), *sample = xasprintf("%s/" RUN_SAMPLE, run),
         *capture = xasprintf("%s/" RUN_CAPTURE, run);

    if (all) {
        packing_add(&list, "reports/report.json", "");
        packing_add(&list, "binary", sample);
        packing_add(&list, "dump.pcap", capture);
    }
    packing_add_folder(&list, "files/", dropped);
    exchange_log(exchange, "downloaded", exchange->numbers[0], all ? "all evidence" : "dropped files");
    free(capture);
    free(sample);
    free(dropped);
    free(run);
    return reply_archive(exchange, PACKING_TAR_BZ2, &list, error) &&
           reply_name(exchange, "task-%ld.tar.bz2", exchange->numbers[0]);
}

bool cuckoo_report(struct exchange *exchange, struct error *error)
{
    const char *format = exchange->word ? exchange->word : "json";
    struct buffer text = {0};

    if (text_fits(format, "html"))
        return api_page(exchange, error);
    if (text_fits_any(format, "all dropped"))
        return reply_tar(exchange, text_fits(format, "all"), error);

    bool ok = (text_fits_any(format, "json lite litereport") ||
               error_refuse(error, "the report's format must be json, html, all or dropped")) &&
              api_present(exchange, "cuckoo", 0, &text, error) && reply_bytes(exchange, TYPE_JSON, &text);

    buffer_free(&text);
    return ok;
}
