/* The service's settings, all checked before anything starts. */
#include <curl/curl.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/text.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/service.h"

#define USUAL_RESERVE ((int64_t)(2048 * MIB))
#define MOST_DAYS 36500
#define MOST_WEBHOOKS 16
#define MOST_RETRIES 3
#define LEAST_TOKEN_BYTES 24
#define TOKEN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define NO_LIMIT "none never forever unlimited off"

/* Its mode is the umask's, since others are meant to use it. */
static bool take_folder(const struct options *options, enum option_id id, char **path, struct error *error)
{
    const char *given = options_get(options, id);
    struct stat status;

    if (!given)
        return true;
    if (mkdir(given, 0777) < 0 && errno == ENOENT)
        make_folders(given, error);
    *path = realpath(given, NULL);
    return (*path && stat(*path, &status) == 0 && S_ISDIR(status.st_mode) &&
            access(*path, R_OK | W_OK | X_OK) == 0) ||
           values_refuse(options, id, "a folder that the service can write in", error);
}

static bool take_folders(struct service *service, struct error *error)
{
    const struct options *options = service->options;
    char *home = realpath(service->home, NULL);
    bool ok = (options_get(options, OPTION_WATCH) || !options_get(options, OPTION_OUTBOX) ||
               values_refuse(options, OPTION_OUTBOX, "left out when no folder is watched", error)) &&
              take_folder(options, OPTION_WATCH, &service->watch, error) &&
              take_folder(options, OPTION_OUTBOX, &service->outbox, error) &&
              (!service->watch || !home || strcmp(service->watch, home) != 0 ||
               values_refuse(options, OPTION_WATCH, "another folder than the state folder", error)) &&
              values_take_seconds(options, OPTION_WATCH_SETTLE, &service->settle, error);

    free(home);
    return ok;
}

static bool take_days(const struct service *service, enum option_id id, int64_t *duration,
                      struct error *error)
{
    const char *text = options_get(service->options, id);

    if (!text || (id == OPTION_REUSE_DAYS && text_fits_any(text, "0 none never off")))
        return true;

    bool unlimited = text_fits_any(text, NO_LIMIT);
    char *end;
    double given = strtod(text, &end), days = unlimited ? MOST_DAYS : given;

    if (!unlimited && (text[strspn(text, "0123456789.")] || *end || days <= 0 || days > MOST_DAYS))
        return values_refuse(service->options, id, "a number of days above 0, or forever", error);
    *duration = (int64_t)(days * (double)DAY);
    return true;
}

static bool take_sizes(struct service *service, struct error *error)
{
    const struct options *options = service->options;
    const char *keep = options_get(options, OPTION_KEEP_SIZE);
    bool unlimited = keep && text_fits_any(keep, NO_LIMIT);
    struct statvfs disk;

    if (statvfs(service->home, &disk) < 0)
        return error_system(error, "cannot measure the disk of %s", service->home);

    int64_t whole = (int64_t)(disk.f_blocks * disk.f_frsize);

    service->keep_bytes = unlimited || !whole || service->site.store_url ? INT64_MAX : whole / 2;
    service->min_free = whole / 10 < USUAL_RESERVE ? whole / 10 : USUAL_RESERVE;
    return (unlimited || values_take_size(options, OPTION_KEEP_SIZE, &service->keep_bytes, error)) &&
           (service->keep_bytes ||
            values_refuse(options, OPTION_KEEP_SIZE, "above 0, or unlimited", error)) &&
           values_take_size(options, OPTION_MIN_FREE, &service->min_free, error) &&
           values_take_size(options, OPTION_MAX_UPLOAD, &service->max_upload, error) &&
           ((service->max_upload && service->max_upload <= (int64_t)LIMIT_SAMPLE_BYTES) ||
            values_refuse(options, OPTION_MAX_UPLOAD, "above 0 and up to 1G", error));
}

bool service_trusts_url(const char *url)
{
    CURLU *parsed = curl_url();
    char *host = NULL;
    bool ok = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
              curl_url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
              (text_fits(url, "https://*") ||
               (text_fits(url, "http://*") && text_fits_any(host, "localhost 127.0.0.1 [::1]")));

    curl_free(host);
    curl_url_cleanup(parsed);
    return ok;
}

static bool check_webhooks(const struct options *options, struct error *error)
{
    const struct strings *urls = &options->values[OPTION_WEBHOOK];
    CURLU *parsed = curl_url();
    bool ok = urls->count <= MOST_WEBHOOKS ||
              error_refuse(error, "%s is one too many; there may be %d",
                           options->origins[OPTION_WEBHOOK].items[MOST_WEBHOOKS], MOST_WEBHOOKS);

    for (size_t i = 0; ok && i < urls->count; i++) {
        ok = (text_fits_any(urls->items[i], "http://* https://*") &&
              curl_url_set(parsed, CURLUPART_URL, urls->items[i], 0) == CURLUE_OK) ||
             values_refuse_one(options, OPTION_WEBHOOK, i, "an http or https URL", error);
        for (size_t before = 0; ok && before < i; before++)
            ok = strcmp(urls->items[before], urls->items[i]) != 0 ||
                 values_refuse_one(options, OPTION_WEBHOOK, i, "given only once", error);
    }
    curl_url_cleanup(parsed);
    return ok && (!urls->count || options_get(options, OPTION_WEBHOOK_SECRET) ||
                  error_refuse(error, "%s needs a webhook-secret to sign with",
                               options->origins[OPTION_WEBHOOK].items[0]));
}

static bool check_allowances(const struct options *options, enum option_id id, struct error *error)
{
    for (size_t i = 0; i < options->values[id].count; i++) {
        const char *text = options->values[id].items[i], *mark = strrchr(text, '=');
        char *end;
        long number = strtol(mark ? mark + 1 : text, &end, 10);

        if (*end || number < 1 || number > INT32_MAX || mark == text)
            return values_refuse_one(options, id, i, "a number above 0, or NAME=NUMBER", error);
    }
    return true;
}

/* It is a secret, so no error repeats it. */
static bool check_first_token(const struct options *options, struct error *error)
{
    const char *token = options_get(options, OPTION_FIRST_TOKEN);

    return !token || (strlen(token) >= LEAST_TOKEN_BYTES && !token[strspn(token, TOKEN_LETTERS)]) ||
           error_refuse(error, "%s must have at least %d letters, digits, _ or -",
                        options->origins[OPTION_FIRST_TOKEN].items[0], LEAST_TOKEN_BYTES);
}

static bool check_public_url(const struct options *options, struct error *error)
{
    const char *url = options_get(options, OPTION_PUBLIC_URL);

    return !url || (text_fits_any(url, "http://* https://*") && !strpbrk(url, "?# ")) ||
           values_refuse(options, OPTION_PUBLIC_URL,
                         "the address of the web interface, as in https://detonator.example/", error);
}

static bool check_provider(const struct service *service, struct error *error)
{
    const struct options *options = service->options;
    const char *issuer = options_get(options, OPTION_OIDC_ISSUER);
    size_t groups = 0;

    for (enum option_id id = OPTION_OIDC_CLIENT_ID; id <= OPTION_OIDC_ADMINISTRATOR_GROUP; id++) {
        if (!issuer && options->values[id].count)
            return error_refuse(error, "%s needs an oidc-issuer too", options->origins[id].items[0]);
        groups += id >= OPTION_OIDC_READ_ONLY_GROUP ? options->values[id].count : 0;
    }
    if (!issuer)
        return true;

    const char *origin = options->origins[OPTION_OIDC_ISSUER].items[0];

    return (!service->no_auth || error_refuse(error, "%s cannot be used with no-auth", origin)) &&
           (service_trusts_url(issuer) ||
            values_refuse(options, OPTION_OIDC_ISSUER, "an https URL", error)) &&
           (options_get(options, OPTION_OIDC_CLIENT_ID) ||
            error_refuse(error, "%s needs an oidc-client-id too", origin)) &&
           (groups || error_refuse(error,
                                   "%s needs an oidc-analyst-group, oidc-administrator-group or "
                                   "oidc-read-only-group, or nobody could sign in",
                                   origin));
}

static bool take_pem(const struct options *options, enum option_id id, enum option_id partner,
                     struct buffer *text, struct error *error)
{
    if (!options_get(options, id))
        return true;
    if (!options_get(options, partner))
        return error_refuse(error, "%s needs a %s too", options->origins[id].items[0],
                            option_describe(partner)->name);
    if (read_text_file(options_get(options, id), MIB, text, error) &&
        (text->length || error_set(error, "the file is empty")))
        return true;
    error_prefix(error, "%s", options->origins[id].items[0]);
    error->code = ERROR_REFUSED;
    return false;
}

static bool check_runs(struct service *service, struct error *error)
{
    struct run_request request = {0};
    struct buffer plan = {0};

    service->rules = values_choose_rules(service->options, service->home);
    service->rules.may_be_empty = true;

    bool ok = (text_is(options_get(service->options, OPTION_RETRIES), "0") ||
               values_take_count(service->options, OPTION_RETRIES, MOST_RETRIES, &service->retries, error)) &&
              values_make_request(service->options, &request, error) &&
              rule_plan_make(&service->rules, &plan, error);

    buffer_free(&plan);
    return ok;
}

bool service_configure(struct service *service, const char *home, const struct options *options,
                       bool only_works, struct error *error)
{
    const char *workers = options_get(options, OPTION_WORKERS);

    *service = (struct service){.home = home, .options = options, .listener = -1, .only_works = only_works};
    if (!site_configure(&service->site, home, options, error) || !make_folders(home, error) ||
        !check_runs(service, error) || !check_allowances(options, OPTION_SHARE, error) ||
        !values_take_switch(options, OPTION_KEEP_WARM, &service->keeps_warm, error) ||
        !take_days(service, OPTION_REUSE_DAYS, &service->reuse_time, error))
        return false;
    if (only_works)
        return ((service->site.queue_url && service->site.store_url) ||
                error_refuse(
                    error,
                    "a worker needs --queue and --store; on one computer, detonator serve has workers")) &&
               values_take_workers(options, &service->workers, error) && take_sizes(service, error);
    return ((workers && strcmp(workers, "0") == 0) ||
            values_take_workers(options, &service->workers, error)) &&
           values_take_switch(options, OPTION_NO_AUTH, &service->no_auth, error) &&
           take_days(service, OPTION_KEEP_DAYS, &service->keep_time, error) &&
           take_days(service, OPTION_KEEP_HISTORY_DAYS, &service->history_time, error) &&
           check_first_token(options, error) && check_allowances(options, OPTION_QUOTA, error) &&
           take_sizes(service, error) && check_webhooks(options, error) && check_public_url(options, error) &&
           check_provider(service, error) &&
           take_pem(options, OPTION_TLS_CERTIFICATE, OPTION_TLS_KEY, &service->certificate, error) &&
           take_pem(options, OPTION_TLS_KEY, OPTION_TLS_CERTIFICATE, &service->key, error) &&
           take_folders(service, error);
}

void service_free(struct service *service)
{
    close_fd(&service->listener);
    buffer_free(&service->key);
    buffer_free(&service->certificate);
    free(service->url);
    free(service->outbox);
    free(service->watch);
}
