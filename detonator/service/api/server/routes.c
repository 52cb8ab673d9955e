/* The table of routes. */
#include <string.h>

#include "common/text.h"
#include "detonator/service/api/sandbox/sandbox.h"
#include "detonator/service/http/access.h"
#include "detonator/service/http/oidc.h"
#include "detonator/service/order.h"

#define PAGE "before limit"
#define FILTERS "status verdict batch since"
#define FORK_FIELDS "name net timeout guest-time real-time trigger interact clock lifetime"
#define MOST_DIGITS 18

/* clang-format off */
static const struct route routes[] = {
    {"GET", "/api/v1/health", api_health, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/api/v1/alive", api_alive, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/api/v1/openapi.yaml", api_description, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/api/v1/status", api_status, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/metrics", api_metrics, ACCESS_READ, NULL, 0, false},
    {"GET", "/api/v1/session", access_describe, ACCESS_READ, "", 0, false},
    {"POST", "/api/v1/session", access_sign_in, ACCESS_READ, "", 0, false},
    {"DELETE", "/api/v1/session", access_sign_out, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/oidc", oidc_describe, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/api/v1/oidc/login", oidc_begin, ACCESS_PUBLIC, NULL, 0, true},
    {"GET", "/api/v1/oidc/callback", oidc_finish, ACCESS_PUBLIC, NULL, 0, true},
    {"POST", "/api/v1/tasks", api_submit, ACCESS_WRITE, ORDER_FIELDS " name url", 1, false},
    {"GET", "/api/v1/tasks", api_list, ACCESS_READ, PAGE " status verdict tag batch since", 0, false},
    {"DELETE", "/api/v1/tasks", api_delete_tag, ACCESS_ADMIN, "tag " FILTERS, 0, false},
    {"POST", "/api/v1/tasks/cancel", api_cancel_tag, ACCESS_WRITE, "tag " FILTERS, 0, false},
    {"POST", "/api/v1/tasks/rerun", api_rerun_tag, ACCESS_WRITE, ORDER_FIELDS " " FILTERS, 0, false},
    {"GET", "/api/v1/tasks/{number}", api_task, ACCESS_READ, "", 0, false},
    {"DELETE", "/api/v1/tasks/{number}", api_delete, ACCESS_ADMIN, "", 0, false},
    {"POST", "/api/v1/tasks/{number}/cancel", api_cancel, ACCESS_WRITE, "", 0, false},
    {"POST", "/api/v1/tasks/{number}/rerun", api_rerun, ACCESS_WRITE, ORDER_FIELDS, 1, false},
    {"POST", "/api/v1/tasks/{number}/comments", api_comment, ACCESS_WRITE, "text", 0, false},
    {"POST", "/api/v1/tasks/{number}/overrule", api_overrule, ACCESS_WRITE, "verdict reason", 0, false},
    {"DELETE", "/api/v1/tasks/{number}/overrule", api_restore_verdict, ACCESS_WRITE, "reason", 0, false},
    {"GET", "/api/v1/tasks/{number}/progress", api_progress, ACCESS_READ, "", 0, true},
    {"GET", "/api/v1/tasks/{number}/report", api_report, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/report.html", api_page, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/members/{number}/report", api_member_report, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/members/{number}/report.html", api_member_page, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/export/{word}", api_export, ACCESS_READ, "", 0, true},
    {"GET", "/api/v1/tasks/{number}/diff/{number}", api_diff, ACCESS_READ, "", 0, true},
    {"GET", "/api/v1/tasks/{number}/evidence", api_evidence, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/evidence.zip", api_archive, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/evidence/{rest}", api_evidence_file, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/tasks/{number}/sample", api_sample, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/search", api_search, ACCESS_READ, PAGE " q status verdict tag batch since", 0, false},
    {"POST", "/api/v1/batches", api_submit_batch, ACCESS_WRITE, ORDER_FIELDS " name repeat",
     LIMIT_BATCH_UPLOADS, false},
    {"GET", "/api/v1/batches", api_batches, ACCESS_READ, PAGE, 0, false},
    {"GET", "/api/v1/batches/{number}", api_batch, ACCESS_READ, "", 0, false},
    {"GET", "/api/v1/batches/{number}/matrix", api_matrix, ACCESS_READ, "", 0, true},
    {"POST", "/api/v1/hunts", api_hunt_start, ACCESS_WRITE, "sigma yara since tag apply withdraw", 1, true},
    {"GET", "/api/v1/hunts", api_hunts, ACCESS_READ, PAGE, 0, false},
    {"GET", "/api/v1/hunts/{number}", api_hunt, ACCESS_READ, PAGE, 0, false},
    {"POST", "/api/v1/hunts/{number}/cancel", api_hunt_cancel, ACCESS_WRITE, "", 0, false},
    {"GET", "/api/v1/hunts/{number}/rules", api_hunt_rules, ACCESS_READ, "", 0, false},
    {"POST", "/api/v1/hunts/{number}/apply", api_hunt_apply, ACCESS_ADMIN, "", 0, true},
    {"GET", "/api/v1/rules", api_applied_rules, ACCESS_READ, "", 0, true},

    {"GET", "/api/v1/guests", api_guests, ACCESS_READ, "", 0, false},
    {"POST", "/api/v1/guests", api_guest_start, ACCESS_WRITE, ORDER_OPTIONS " name url pause-at lifetime", 1, false},
    {"GET", "/api/v1/guests/{word}", api_guest, ACCESS_READ, "", 0, false},
    {"DELETE", "/api/v1/guests/{word}", api_guest_delete, ACCESS_WRITE, "", 0, false},
    {"POST", "/api/v1/guests/{word}/pause", api_guest_steer, ACCESS_WRITE, "", 0, false},
    {"POST", "/api/v1/guests/{word}/resume", api_guest_steer, ACCESS_WRITE, "", 0, false},
    {"POST", "/api/v1/guests/{word}/wait", api_guest_steer, ACCESS_WRITE, "guest-time", 0, false},
    {"POST", "/api/v1/guests/{word}/stop", api_guest_steer, ACCESS_WRITE, "", 0, false},
    {"POST", "/api/v1/guests/{word}/checkpoint", api_guest_checkpoint, ACCESS_WRITE, "name", 0, false},
    {"POST", "/api/v1/guests/{word}/restore", api_guest_checkpoint, ACCESS_WRITE, FORK_FIELDS, 0, false},
    {"POST", "/api/v1/guests/{word}/fork", api_guest_fork, ACCESS_WRITE, FORK_FIELDS, 0, false},
    {"POST", "/api/v1/guests/{word}/exec", api_guest_exec, ACCESS_WRITE, "args input user env as-sample timeout", 0,
     false},
    {"POST", "/api/v1/guests/{word}/put", api_guest_put, ACCESS_WRITE, "path name", 1, false},
    {"POST", "/api/v1/guests/{word}/get", api_guest_get, ACCESS_WRITE, "path", 0, false},
    {"GET", "/api/v1/guests/{word}/report", api_guest_report, ACCESS_READ, "", 0, true},
    {"GET", "/api/v1/guests/{word}/report.html", api_guest_page, ACCESS_READ, "", 0, true},
    {"GET", "/api/v1/guests/{word}/evidence.zip", api_guest_archive, ACCESS_READ, "", 0, true},
    {"GET", "/api/v1/guests/{word}/terminal", api_terminal_read, ACCESS_READ, "from", 0, false},
    {"POST", "/api/v1/guests/{word}/terminal", api_terminal_type, ACCESS_WRITE, "input rows columns", 0, false},
    {"GET", "/api/v1/guests/{word}/screen", api_screen_read, ACCESS_READ, "", 0, true},
    {"POST", "/api/v1/guests/{word}/screen", api_screen_touch, ACCESS_WRITE, "event", 0, false},

    {"POST", "/tasks/create/file", cuckoo_create, ACCESS_WRITE, NULL, 1, false},
    {"POST", "/tasks/create/url", cuckoo_create, ACCESS_WRITE, NULL, 1, false},
    {"GET", "/tasks/view/{number}", cuckoo_view, ACCESS_READ, NULL, 0, false},
    {"GET", "/tasks/list", cuckoo_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/tasks/list/{number}", cuckoo_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/tasks/list/{number}/{number}", cuckoo_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/tasks/report/{number}", cuckoo_report, ACCESS_READ, NULL, 0, true},
    {"GET", "/tasks/report/{number}/{word}", cuckoo_report, ACCESS_READ, NULL, 0, true},
    {"GET", "/tasks/summary/{number}", cuckoo_report, ACCESS_READ, NULL, 0, true},
    {"GET", "/tasks/delete/{number}", cuckoo_delete, ACCESS_ADMIN, NULL, 0, false},
    {"GET", "/cuckoo/status", cuckoo_status, ACCESS_READ, NULL, 0, false},
    {"GET", "/pcap/get/{number}", cuckoo_capture, ACCESS_READ, NULL, 0, false},
    {"GET", "/files/view/sha256/{word}", cuckoo_file, ACCESS_READ, NULL, 0, false},
    {"GET", "/files/view/md5/{word}", cuckoo_file, ACCESS_READ, NULL, 0, false},

    {"POST", "/apiv2/tasks/create/file", cuckoo_create, ACCESS_WRITE, NULL, 1, false},
    {"POST", "/apiv2/tasks/create/url", cuckoo_create, ACCESS_WRITE, NULL, 1, false},
    {"GET", "/apiv2/tasks/status/{number}", cape_status, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/view/{number}", cuckoo_view, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/get/report/{number}", cuckoo_report, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/report/{number}/{word}", cuckoo_report, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/report/{number}/{word}/zip", cape_report_zip, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/iocs/{number}", cape_indicators, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/iocs/{number}/detailed", cape_indicators, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/pcap/{number}", cuckoo_capture, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/get/dropped/{number}", cape_dropped, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/procdumpfiles/{number}", cape_dumps, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/payloadfiles/{number}", cape_payloads, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/procmemory/{number}", cape_memory, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/procmemory/{number}/{number}", cape_memory, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/screenshot/{number}", cape_screenshots, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/screenshot/{number}/{number}", cape_screenshot, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/get/config/{number}", cape_configs, ACCESS_READ, NULL, 0, true},
    {"GET", "/apiv2/tasks/list", cape_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/list/{number}", cape_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/list/{number}/{number}", cape_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/list/{number}/{number}/{number}", cape_list, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/delete/{number}", cape_delete, ACCESS_ADMIN, NULL, 0, false},
    {"GET", "/apiv2/machines/list", cape_machines, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/machines/view/{word}", cape_machine, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/search/md5/{word}", cape_search, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/search/sha1/{word}", cape_search, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/tasks/search/sha256/{word}", cape_search, ACCESS_READ, NULL, 0, false},
    {"GET", "/apiv2/cuckoo/status", cuckoo_status, ACCESS_READ, NULL, 0, false},

    {"GET", "/submit/status/{number}", sandbox_lead_to_task, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/analysis/{number}", sandbox_lead_to_task, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/analysis/{number}/summary", sandbox_lead_to_task, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/apiv2/analysis/{number}", sandbox_lead_to_task, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/apiv2/filereport/{number}/{word}", sandbox_lead_to_task, ACCESS_PUBLIC, NULL, 0, false},

    {"GET", "/metrics", api_metrics, ACCESS_READ, NULL, 0, false},
    {"GET", "/", api_static, ACCESS_PUBLIC, NULL, 0, false},
    {"GET", "/static/{word}", api_static, ACCESS_PUBLIC, NULL, 0, false},
};
/* clang-format on */

/* Slashes may be doubled, and may end the path. Fills the exchange in as it goes. */
static bool fits(const char *pattern, const char *path, struct exchange *exchange)
{
    for (size_t count = 0;;) {
        pattern += strspn(pattern, "/");
        path += strspn(path, "/");
        if (!*pattern || !*path)
            return !*pattern && !*path;

        size_t own = strcspn(pattern, "/"),
               length = text_starts_with(pattern, "{rest}") ? strlen(path) : strcspn(path, "/");

        if (text_starts_with(pattern, "{number}")) {
            if (strspn(path, "0123456789") != length || length > MOST_DIGITS)
                return false;
            exchange->numbers[count++ % COUNT_OF(exchange->numbers)] = strtoll(path, NULL, 10);
        } else if (*pattern == '{' && !exchange->word) {
            exchange->word = xasprintf("%.*s", (int)length, path);
        } else if (own != length || strncmp(pattern, path, length) != 0) {
            return false;
        }
        pattern += own;
        path += length;
    }
}

bool routes_find(struct exchange *exchange, const char *method, const char *path, struct error *error)
{
    const char *start = path + strspn(path, "/"), *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method,
               *other = NULL;

    exchange->dialect = text_fits(start, "apiv2/*")                               ? DIALECT_CAPE
                        : text_fits_any(start, "tasks/* cuckoo/* pcap/* files/*") ? DIALECT_CUCKOO
                                                                                  : DIALECT_OWN;
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        free(exchange->word);
        exchange->word = NULL;
        memset(exchange->numbers, 0, sizeof exchange->numbers);
        if (!fits(route->path, path, exchange))
            continue;
        other = route->method;
        if (strcmp(route->method, route->access >= ACCESS_WRITE ? method : wanted) == 0) {
            exchange->route = route;
            return true;
        }
    }
    if (other)
        return exchange_fail(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, error,
                             "this path does not take %.16s; try %s", method, other);
    return exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error,
                         "there is no such path; see /api/v1/openapi.yaml");
}
