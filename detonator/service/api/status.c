/* How the service is doing, and its static files. */
#include <string.h>

#include "common/layout.h"
#include "common/text.h"
#include "detonator/service/api/api.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/queue/workers.h"
#include "detonator/settings/values.h"
#include "images/image.h"
#include "reports/analysis/role.h"
#include "reports/sites/well_known.h"

/* Returns NULL with the reason. Only a shared queue lists any. */
static json_object *list_workers(const struct exchange *exchange, struct error *error)
{
    if (exchange->service->site.queue_url)
        return queue_workers(exchange->queue, error);
    return json_object_new_array();
}

static int64_t count_slots(const struct service *service, json_object *workers)
{
    int64_t slots = service->site.queue_url ? 0 : service->workers;

    FOR_EACH_ROW (worker, workers)
        slots += json_flag(worker, "up") ? json_int(worker, "slots") : 0;
    return slots;
}

/* Runs go on without a line that has a mistake, so this tells the operator. The first list is ours. */
static void add_mistakes(const struct service *service, json_object *problems)
{
    json_object *list = json_object_new_object();
    struct strings mistakes = {0};
    struct buffer plan = {0};

    rule_plan_add_well_known(&service->rules, &plan);
    for (const char *entry = rule_plan_next(&plan, NULL); (entry = rule_plan_next(&plan, entry));)
        well_known_read(entry + 1, list, &mistakes);
    for (size_t i = 0; i < mistakes.count; i++)
        json_append(problems, json_bytes(mistakes.items[i], strlen(mistakes.items[i])));
    strings_free(&mistakes);
    buffer_free(&plan);
    json_object_put(list);
}

static json_object *describe_health(const struct service *service, json_object *workers)
{
    json_object *health = json_object_new_object(), *problems = json_object_new_array();
    struct error error;
    bool accepting = service_check_accepting(service, 0, &error);

    if (!accepting)
        json_append_text(problems, error.message);
    if (!workers)
        json_append_text(problems, "the queue's database does not answer");
    else if (service->site.queue_url && !count_slots(service, workers))
        json_append_text(problems, "no worker is up; start one with: detonator worker");
    if (!service->site.queue_url &&
        !image_check_built(service->home, values_main_image(service->options), &error))
        json_append(problems, json_bytes(error.message, strlen(error.message)));
    add_mistakes(service, problems);
    json_set_text(health, "status", json_count(problems) ? "degraded" : "ok");
    json_set_flag(health, "accepting", accepting && workers);
    json_set(health, "problems", problems);
    return health;
}

bool api_health(struct exchange *exchange, struct error *error)
{
    json_object *workers = list_workers(exchange, error),
                *health = describe_health(exchange->service, workers);

    json_object_put(workers);
    exchange->status = json_flag(health, "accepting") ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    return reply_json(exchange, health);
}

bool api_alive(struct exchange *exchange, struct error *error)
{
    (void)error;
    return reply_json(exchange, json_object_new_object());
}

static void put_counts(json_object *status, const char *key, json_object *tallies, const char *const *names)
{
    json_object *counts = json_set_object(status, key);

    for (; *names; names++)
        json_set_int(counts, *names, json_int(tallies, *names));
}

json_object *api_describe_service(struct exchange *exchange, struct error *error)
{
    json_object *tallies = queue_tallies(exchange->queue, error), *total = json_member(tallies, "total");

    json_object *workers = tallies ? list_workers(exchange, error) : NULL;

    if (!workers) {
        json_object_put(tallies);
        return NULL;
    }

    json_object *status = describe_health(exchange->service, workers);
    int64_t oldest = json_int(total, "oldest_pending");

    put_counts(status, "tasks", json_member(tallies, "status"), (const char *[]){TASK_STATUSES, NULL});
    put_counts(status, "verdicts", json_member(tallies, "verdict"), (const char *[]){ANALYSIS_LABELS, NULL});
    put_counts(status, "ended", json_member(tallies, "ended"),
               (const char *[]){"reported", "failed", "refused", "cancelled", NULL});
    json_set_int(status, "workers", count_slots(exchange->service, workers));
    json_set(status, "hosts", workers);
    json_set_int(status, "queue_depth",
                 json_int(json_member(tallies, "status"), "pending") +
                     json_int(json_member(tallies, "status"), "running"));

    json_object *by_image =
        json_set(status, "queue_depth_by_image", json_object_get(json_member(tallies, "image")));

    /* An autoscaler takes a missing figure for a fault, and not for 0. */
    for (enum platform platform = 0; platform <= PLATFORMS; platform++) {
        const char *image = platform < PLATFORMS ? image_for(platform) : IMAGE_AUTO;

        json_set_int(by_image, image, json_int(by_image, image));
    }
    json_set_int(status, "stored_bytes", json_int(total, "bytes"));
    json_set_int(status, "free_bytes", service_free_bytes(exchange->service));
    json_set_int(status, "webhooks_owed", json_int(total, "deliveries"));
    json_set(status, "run_seconds", json_seconds(json_int(total, "milliseconds") * MILLISECOND));
    json_set_int(status, "longest_wait_seconds", oldest ? (date_now() - oldest) / SECOND : 0);
    json_object_put(tallies);
    return status;
}

bool api_status(struct exchange *exchange, struct error *error)
{
    return reply_json(exchange, api_describe_service(exchange, error));
}

static const struct metric {
    const char *name, *member, *label, *help;
} metrics[] = {
    {"tasks", "tasks", "status", "Stored tasks."},
    {"verdicts", "verdicts", "verdict", "Stored tasks with a verdict."},
    {"tasks_ended_total", "ended", "status", "Tasks that have ever ended."},
    {"run_seconds_total", "run_seconds", NULL, "Time from the start to the report, of all reported tasks."},
    {"longest_wait_seconds", "longest_wait_seconds", NULL, "Age of the oldest pending task."},
    {"workers", "workers", NULL, "Tasks that can run at once."},
    {"queue_depth", "queue_depth", NULL, "Tasks that are waiting or running."},
    {"image_queue_depth", "queue_depth_by_image", "image",
     "The same, by the image that they are known to need."},
    {"accepting", "accepting", NULL, "1 unless the disk is nearly full or the service is stopping."},
    {"stored_bytes", "stored_bytes", NULL, "Size of the samples and the runs that are kept."},
    {"disk_free_bytes", "free_bytes", NULL, "Free space on the state folder's disk."},
    {"webhooks_owed", "webhooks_owed", NULL, "Webhook deliveries that have yet to succeed."},
};

/* A worker's name has only what a host's may have, so it needs no escaping. */
static void add_worker_metrics(struct buffer *text, json_object *workers)
{
    static const char *const kinds[][2] = {{"up", "1 if it has been heard from within a lease."},
                                           {"slots", "Tasks that it can run at once."},
                                           {"running", "Tasks that it holds."}};

    for (size_t kind = 0; json_count(workers) && kind < COUNT_OF(kinds); kind++) {
        buffer_printf(text, "# HELP detonator_worker_%s %s\n# TYPE detonator_worker_%s gauge\n",
                      kinds[kind][0], kinds[kind][1], kinds[kind][0]);
        FOR_EACH_ROW (worker, workers)
            buffer_printf(text, "detonator_worker_%s{worker=\"%s\"} %d\n", kinds[kind][0],
                          json_text(worker, "name"),
                          json_object_get_int(json_member(worker, kinds[kind][0])));
    }
}

bool api_metrics(struct exchange *exchange, struct error *error)
{
    json_object *status = api_describe_service(exchange, error);
    struct buffer text = {0};

    if (!status)
        return false;
    for (const struct metric *metric = metrics; metric < metrics + COUNT_OF(metrics); metric++) {
        buffer_printf(&text, "# HELP detonator_%s %s\n# TYPE detonator_%s %s\n", metric->name, metric->help,
                      metric->name, text_ends_with(metric->name, "_total") ? "counter" : "gauge");
        if (!metric->label) {
            buffer_printf(&text, "detonator_%s %.15g\n", metric->name, json_number(status, metric->member));
            continue;
        }
        json_object_object_foreach (json_member(status, metric->member), key, count)
            buffer_printf(&text, "detonator_%s{%s=\"%s\"} %s\n", metric->name, metric->label, key,
                          json_compact(count));
    }
    add_worker_metrics(&text, json_member(status, "hosts"));
    reply_bytes(exchange, "text/plain; version=0.0.4", &text);
    buffer_free(&text);
    json_object_put(status);
    return true;
}

/* xterm.js writes its own styles, so it has a page of its own, with no way to the service or the network. */
#define TERMINAL_PAGE "terminal.html"
#define TERMINAL_POLICY                                                                                      \
    "sandbox allow-scripts; default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "       \
    "frame-ancestors 'self'"

static bool reply_shipped(struct exchange *exchange, const char *folder, const char *name, const char *type,
                          struct error *error)
{
    char *relative = xasprintf("%s%s", folder, name), *path = layout_data(relative);
    bool ok = reply_file(exchange, type, path, error);

    free(path);
    free(relative);
    return ok;
}

bool api_description(struct exchange *exchange, struct error *error)
{
    return reply_shipped(exchange, "", "openapi.yaml", "application/yaml", error);
}

bool api_static(struct exchange *exchange, struct error *error)
{
    static const char *const types[][2] = {{"*.html", TYPE_HTML},
                                           {"*.js", "text/javascript; charset=utf-8"},
                                           {"*.css", "text/css; charset=utf-8"},
                                           {"*.svg", "image/svg+xml"}};
    const char *name = exchange->word ? exchange->word : "index.html";

    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_fits(name, types[i][0]))
            return reply_shipped(exchange, text_fits(name, "xterm.*") ? "xterm/" : "webui-static/", name,
                                 types[i][1], error) &&
                   (!text_is(name, TERMINAL_PAGE) ||
                    (reply_header(exchange, "Content-Security-Policy", TERMINAL_POLICY), true));
    return exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no such file");
}
