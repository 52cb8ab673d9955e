/* A task's reports and evidence. Whatever may be a program leaves only in a zip with a password. */
#include <string.h>
#include <sys/stat.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/results/present.h"
#include "detonator/service/api/api.h"
#include "detonator/service/http/packer.h"
#include "detonator/service/queue/rulings.h"
#include "detonator/service/storage/storage.h"

#define PLAIN_FILES                                                                                          \
    RUN_RECORD " " RUN_EVENTS " " RUN_CAPTURE " " RUN_JOURNAL " " RUN_KEYS " " RUN_CONSOLE " " RUN_REPORT    \
               " " RUN_PAGE

/* The page's own policy allows only its script. This one also gives it an origin of its own, with no cookie.
 */
#define PAGE_POLICY "sandbox allow-scripts allow-modals; frame-ancestors 'self'"

static bool check_reported(struct exchange *exchange, int64_t id, struct error *error)
{
    json_object *task = api_find_task(exchange, id, error);
    bool ok = false;

    /* Cuckoo's clients take 404, and nothing else, to mean "not yet". */
    if (task && !json_text_is(task, "status", "reported"))
        exchange_fail(exchange, exchange->dialect == DIALECT_OWN ? MHD_HTTP_CONFLICT : MHD_HTTP_NOT_FOUND,
                      error, "task %ld has no report: it is %s%s%s", id, json_text(task, "status"),
                      json_member(task, "reason") ? ", since " : "", json_text(task, "reason"));
    else if (json_flag(task, "expired"))
        exchange_fail(exchange, MHD_HTTP_GONE, error, "the report and the evidence of task %ld have expired",
                      id);
    else
        ok = task != NULL;
    json_object_put(task);
    return ok;
}

/* Takes over the path. What the storage lacks is not the caller's fault. */
static char *if_fetched(struct exchange *exchange, char *path, struct error *error)
{
    if (!path)
        exchange->status =
            error->code == ERROR_REFUSED ? MHD_HTTP_INTERNAL_SERVER_ERROR : MHD_HTTP_SERVICE_UNAVAILABLE;
    return path;
}

char *api_find_run(struct exchange *exchange, int64_t id, const char *name, struct error *error)
{
    return check_reported(exchange, id, error)
               ? if_fetched(exchange, queue_fetch_run(exchange->queue, id, name, error), error)
               : NULL;
}

static bool log_download(const struct exchange *exchange, const char *what)
{
    exchange_log(exchange, "downloaded", exchange->numbers[0], what);
    return true;
}

bool api_reply_from_run(struct exchange *exchange, const char *name, const char *type, struct error *error)
{
    char *run = api_find_run(exchange, exchange->numbers[0], name, error),
         *path = run ? xasprintf("%s/%s", run, name) : NULL;
    bool ok = path && reply_file(exchange, type, path, error) && log_download(exchange, name);

    free(path);
    free(run);
    return ok;
}

bool api_report(struct exchange *exchange, struct error *error)
{
    return api_reply_from_run(exchange, RUN_REPORT, TYPE_JSON, error);
}

bool api_confine_page(struct exchange *exchange)
{
    reply_header(exchange, "Content-Security-Policy", PAGE_POLICY);
    return true;
}

bool api_page(struct exchange *exchange, struct error *error)
{
    return api_reply_from_run(exchange, RUN_PAGE, TYPE_HTML, error) && api_confine_page(exchange);
}

/* The path has the task's number and then the member's. */
static bool reply_from_member(struct exchange *exchange, const char *name, const char *type,
                              struct error *error)
{
    char *path = xasprintf(RUN_MEMBERS "/%ld/%s", exchange->numbers[1], name);
    bool ok = api_reply_from_run(exchange, path, type, error);

    free(path);
    return ok;
}

bool api_member_report(struct exchange *exchange, struct error *error)
{
    return reply_from_member(exchange, RUN_REPORT, TYPE_JSON, error);
}

bool api_member_page(struct exchange *exchange, struct error *error)
{
    return reply_from_member(exchange, RUN_PAGE, TYPE_HTML, error) && api_confine_page(exchange);
}

static bool add_report(struct exchange *exchange, int64_t id, struct buffer *documents, struct error *error)
{
    char *run = api_find_run(exchange, id, RUN_REPORT, error);
    bool ok = run && present_add_report(documents, run, error);

    free(run);
    return ok;
}

bool api_present(struct exchange *exchange, const char *task, struct buffer *result, struct error *error)
{
    int64_t id = exchange->numbers[0];
    char *run = api_find_run(exchange, id, present_needs_files(task) ? NULL : RUN_REPORT, error);
    json_object *found = run ? api_find_task(exchange, id, error) : NULL, *later = task_describe_later(found);
    bool ok = found && present_run(task, run, later, result, error) && log_download(exchange, task);

    json_object_put(later);
    json_object_put(found);
    free(run);
    return ok;
}

bool api_export(struct exchange *exchange, struct error *error)
{
    const char *const *format = (const char *[]){PRESENTER_FORMATS, NULL};
    struct buffer text = {0};

    while (*format && strcmp(*format, exchange->word) != 0)
        format++;
    if (!*format)
        return error_refuse(error, "the format must be " PRESENTER_FORMATS_IN_WORDS);

    bool csv = strcmp(*format, "csv") == 0;
    bool ok = api_present(exchange, *format, &text, error) &&
              reply_bytes(exchange, csv ? "text/csv; charset=utf-8" : TYPE_JSON, &text) &&
              reply_name(exchange, "task-%ld.%s%s", exchange->numbers[0], *format, csv ? "" : ".json");

    buffer_free(&text);
    return ok;
}

bool api_diff(struct exchange *exchange, struct error *error)
{
    struct buffer documents = {0}, text = {0};
    bool different, ok = (exchange->numbers[1] ||
                          exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no task 0")) &&
                         add_report(exchange, exchange->numbers[0], &documents, error) &&
                         add_report(exchange, exchange->numbers[1], &documents, error) &&
                         present(PRESENTER_DIFF_JSON, &documents, &text, &different, error) &&
                         reply_bytes(exchange, TYPE_JSON, &text);

    buffer_free(&documents);
    buffer_free(&text);
    return ok;
}

static bool is_zipped(const char *path)
{
    return !text_fits_any(basename(path), PLAIN_FILES);
}

bool api_evidence(struct exchange *exchange, struct error *error)
{
    int64_t id = exchange->numbers[0];
    json_object *files =
        check_reported(exchange, id, error) ? queue_list_run(exchange->queue, id, error) : NULL;

    FOR_EACH_ROW (file, files) {
        json_object_object_del(file, "sha256");
        json_set_flag(file, "zipped", is_zipped(json_text(file, "path")));
    }
    return reply_json(exchange, wrapped("files", files));
}

static bool reply_zipped(struct exchange *exchange, const char *path, const char *name, struct error *error)
{
    struct packing_list list = {0};
    struct stat status;

    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no file %s", name);
    packing_add(&list, name, path);
    return reply_archive(exchange, PACKING_LOCKED_ZIP, &list, error) && reply_name(exchange, "%s.zip", name);
}

bool api_evidence_file(struct exchange *exchange, struct error *error)
{
    const char *name = exchange->word;

    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-./")] || strstr(name, ".."))
        return exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "a run has no such file");
    if (!is_zipped(name))
        return api_reply_from_run(exchange, name, TYPE_BYTES, error) &&
               reply_name(exchange, "task-%ld-%s", exchange->numbers[0], basename(name));

    char *run = api_find_run(exchange, exchange->numbers[0], name, error),
         *path = run ? xasprintf("%s/%s", run, name) : NULL;
    bool ok = path && reply_zipped(exchange, path, basename(name), error) && log_download(exchange, name);

    free(path);
    free(run);
    return ok;
}

bool api_sample(struct exchange *exchange, struct error *error)
{
    json_object *task = api_find_task(exchange, exchange->numbers[0], error);
    const char *sha256 = json_text(task, "sha256");
    struct storage *storage = queue_storage(exchange->queue);
    char *path = NULL;
    bool ok = task &&
              (!json_flag(task, "expired") ||
               exchange_fail(exchange, MHD_HTTP_GONE, error, "the sample of task %ld has expired",
                             exchange->numbers[0])) &&
              (path = *sha256 ? if_fetched(exchange, storage->fetch_sample(storage, sha256, error), error)
                              : xstrdup("")) &&
              reply_zipped(exchange, path, *sha256 ? sha256 : "for this task", error) &&
              log_download(exchange, RUN_SAMPLE);

    free(path);
    json_object_put(task);
    return ok;
}

bool api_archive(struct exchange *exchange, struct error *error)
{
    char *run = api_find_run(exchange, exchange->numbers[0], NULL, error),
         *prefix = xasprintf("task-%ld/", exchange->numbers[0]);
    struct packing_list list = {0};

    if (run)
        packing_add_folder(&list, prefix, run);

    bool ok = run && reply_archive(exchange, PACKING_LOCKED_ZIP, &list, error) &&
              reply_name(exchange, "task-%ld.zip", exchange->numbers[0]) &&
              log_download(exchange, "all evidence");

    free(prefix);
    free(run);
    return ok;
}
