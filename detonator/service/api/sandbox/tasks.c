/* Making, finding and deleting tasks. */
#include <string.h>

#include "common/guest.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/service/api/sandbox/sandbox.h"
#include "detonator/service/http/access.h"
#include "detonator/service/queue/database/date.h"
#include "reports/exports/sandbox/machines.h"
#include "reports/presenter/role.h"

bool sandbox_reply(struct exchange *exchange, const char *key, json_object *value)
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
    return sandbox_reply(exchange, NULL, reply);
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
    FOR_EACH_WORD (key, "package", "options", "machine")
        json_set_text(view, key, "");
    json_set_flag(view, "memory", false);
    json_set_flag(view, "enforce_timeout", false);
    put_date(view, "clock", json_text(task, "created"));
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
    return sandbox_reply(exchange, "task", view);
}

bool cape_status(struct exchange *exchange, struct error *error)
{
    json_object *task = api_find_task(exchange, exchange->numbers[0], error),
                *status = task ? json_object_new_string(status_of(task)) : NULL;

    json_object_put(task);
    return sandbox_reply(exchange, NULL, status);
}

static int by_number(const void *one, const void *other)
{
    int64_t first = json_int(*(json_object *const *)one, "id"),
            second = json_int(*(json_object *const *)other, "id");

    return (first > second) - (first < second);
}

bool cuckoo_list(struct exchange *exchange, struct error *error)
{
    int64_t limit = exchange->numbers[0];
    struct selection selection = {.limit = limit && limit < LIMIT_PAGE_ROWS ? limit : LIMIT_PAGE_ROWS,
                                  .offset = exchange->numbers[1]};
    json_object *tasks = describe_tasks(api_select(exchange, &selection, error));

    /* Importers read the whole list, and remember only the number of the last task that they took. */
    if (tasks && !limit)
        json_object_array_sort(tasks, by_number);
    return sandbox_reply(exchange, "tasks", tasks);
}

/* The path may have a limit, an offset, and a window in minutes within which the tasks have ended. */
bool cape_list(struct exchange *exchange, struct error *error)
{
    int64_t limit = exchange->numbers[0], minutes = exchange->numbers[2], after = 0;
    const char *status = fields_text(exchange->fields, "status");
    struct selection selection = {.limit = limit && limit < LIMIT_PAGE_ROWS ? limit : LIMIT_PAGE_ROWS,
                                  .offset = exchange->numbers[1],
                                  .status = status && text_fits(status, "failed*") ? "failed" : status};

    if (minutes && minutes < date_now() / (60 * SECOND))
        after = date_now() - minutes * 60 * SECOND;

    json_object *tasks = api_select(exchange, &selection, error);

    for (size_t i = json_count(tasks); after && i-- > 0;)
        if (strcmp(json_text(json_at(tasks, i), "ended"), date_text(after).text) < 0)
            json_object_array_del_idx(tasks, i, 1);
    return sandbox_reply(exchange, NULL, describe_tasks(tasks));
}

bool cape_search(struct exchange *exchange, struct error *error)
{
    text_lower(exchange->word);
    return sandbox_reply(exchange, NULL, describe_tasks(find_by_hash(exchange, exchange->word, error)));
}

bool cuckoo_file(struct exchange *exchange, struct error *error)
{
    text_lower(exchange->word);

    json_object *tasks = find_by_hash(exchange, exchange->word, error),
                *sample = json_count(tasks) ? describe_sample(json_at(tasks, json_count(tasks) - 1)) : NULL;

    if (tasks && !sample)
        exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "File not found");
    json_object_put(tasks);
    return sandbox_reply(exchange, "sample", sample);
}

bool cuckoo_delete(struct exchange *exchange, struct error *error)
{
    return api_remove(exchange, exchange->numbers[0], error) &&
           sandbox_reply(exchange, "status", json_object_new_string("OK"));
}

/* Assemblyline asks again for ever after any status but 200, so a task that has gone gets that too. */
bool cape_delete(struct exchange *exchange, struct error *error)
{
    if (api_remove(exchange, exchange->numbers[0], error))
        return sandbox_reply(exchange, NULL, json_object_new_string("The task has been deleted"));
    if (exchange->status != MHD_HTTP_NOT_FOUND)
        return false;
    reply_error(exchange, error);
    exchange->status = MHD_HTTP_OK;
    return true;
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
    return sandbox_reply(exchange, NULL, status);
}

/* A machine is a kind of guest. The file's type chooses the image, whichever machine is asked for. */
static json_object *list_machines(void)
{
    json_object *machines = json_object_new_array();

    FOR_EACH_WORD (name, CAPE_MACHINE_LINUX, "ubx86", CAPE_MACHINE_WINDOWS, "winx86") {
        json_object *machine = json_append_object(machines);

        json_set_int(machine, "id", (int64_t)json_count(machines));
        json_set_text(machine, "name", name);
        json_set_text(machine, "label", name);
        json_set_text(machine, "platform", text_starts_with(name, "win") ? "windows" : "linux");
        json_set_text(machine, "arch", strchr(name, 'x'));
        json_set_text(machine, "ip", GUEST_ADDRESS);
        json_set_text(machine, "status", "poweroff");
        json_set_flag(machine, "locked", false);
        json_append_text(json_set_array(machine, "tags"), name);
    }
    return machines;
}

bool cape_machines(struct exchange *exchange, struct error *error)
{
    (void)error;
    return sandbox_reply(exchange, NULL, list_machines());
}

bool cape_machine(struct exchange *exchange, struct error *error)
{
    json_object *machines = list_machines(),
                *machine = json_object_get(json_find(machines, "name", exchange->word));

    json_object_put(machines);
    return machine ? sandbox_reply(exchange, NULL, machine)
                   : exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no such machine");
}

bool sandbox_lead_to_task(struct exchange *exchange, struct error *error)
{
    char *url = options_get(exchange->service->options, OPTION_PUBLIC_URL)
                    ? access_public_url(exchange->service)
                    : xstrdup("");

    (void)error;
    reply_redirect(exchange, "%s/#/tasks/%ld%s", url, exchange->numbers[0],
                   text_is(exchange->word, "json") ? "/files" : "");
    free(url);
    return true;
}
