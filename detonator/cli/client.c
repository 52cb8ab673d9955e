#include "detonator/cli/client.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/service/service.h"

#define CONNECT_SECONDS 10L
#define SILENCE_SECONDS 300L
#define TRIES 5

void call_add(struct call *call, const char *name, const char *value)
{
    strings_add(&call->names, "%s", name);
    strings_add(&call->values, "%s", value);
}

void call_add_file(struct call *call, const char *field, const char *path)
{
    strings_add(&call->file_fields, "%s", field);
    strings_add(&call->files, "%s", path);
}

void call_add_flags(struct call *call, const struct options *options, const char *names)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        for (size_t i = 0;
             option_is_among(id, names) && options_is_flag(options, id) && i < options->values[id].count; i++)
            call_add(call, option_describe(id)->name, options->values[id].items[i]);
    for (size_t i = 0; i < options->rest.count; i++)
        call_add(call, "args", options->rest.items[i]);
}

static char *find_server(const struct invocation *invocation)
{
    const char *given = options_get(&invocation->options, OPTION_SERVER);
    char *file = xasprintf("%s/" SERVICE_URL_FILE, invocation->home);
    struct buffer url = {0};
    struct error ignored;

    if (given || !read_file(AT_FDCWD, file, KIB, &url, &ignored))
        buffer_add_text(&url, given ? given : options_get(&invocation->options, OPTION_LISTEN));
    while (url.length && strchr("/\n", url.data[url.length - 1]))
        url.length--;

    char *server = xasprintf("%s%.*s", strstr(buffer_text(&url), "://") ? "" : "http://", (int)url.length,
                             buffer_text(&url));

    buffer_free(&url);
    free(file);
    return server;
}

static char *make_url(CURL *curl, const char *server, const struct call *call, bool with_query)
{
    struct buffer url = {0};

    buffer_printf(&url, "%s/api/v1%s", server, call->path);
    for (size_t i = 0; with_query && i < call->names.count; i++) {
        char *value = curl_easy_escape(curl, call->values.items[i], 0);

        buffer_printf(&url, "%c%s=%s", i ? '&' : '?', call->names.items[i], value);
        curl_free(value);
    }
    return buffer_release(&url);
}

static curl_mime *make_form(CURL *curl, const struct call *call)
{
    curl_mime *form = curl_mime_init(curl);

    for (size_t i = 0; i < call->names.count; i++) {
        curl_mimepart *part = curl_mime_addpart(form);

        curl_mime_name(part, call->names.items[i]);
        curl_mime_data(part, call->values.items[i], CURL_ZERO_TERMINATED);
    }
    for (size_t i = 0; i < call->files.count; i++) {
        curl_mimepart *part = curl_mime_addpart(form);

        curl_mime_name(part, call->file_fields.items[i]);
        curl_mime_filedata(part, call->files.items[i]);
    }
    return form;
}

/* The key makes it safe to send a submission again when its answer was lost. */
static struct curl_slist *make_headers(const char *token)
{
    char *key = xasprintf("Idempotency-Key: %s", digest_random().hex);
    char *authorization =
        token ? xasprintf("Authorization: Bearer %.*s", (int)strcspn(token, " \r\n"), token) : NULL;
    struct curl_slist *headers = curl_slist_append(NULL, key);

    headers = authorization ? curl_slist_append(headers, authorization) : headers;
    free(authorization);
    free(key);
    return headers;
}

static size_t collect(const char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *reply = context;

    buffer_add(reply, bytes, size * count);
    return reply->length < LIMIT_REPORT_BYTES ? size * count : 0;
}

static CURLcode perform(CURL *curl, struct buffer *reply)
{
    CURLcode result = CURLE_OK;

    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply);
    for (int attempt = 0; attempt < TRIES; attempt++) {
        usleep(attempt ? 200000U << attempt : 0);
        buffer_clear(reply);
        result = curl_easy_perform(curl);
        if (result != CURLE_COULDNT_CONNECT && result != CURLE_GOT_NOTHING && result != CURLE_SEND_ERROR &&
            result != CURLE_RECV_ERROR && result != CURLE_PARTIAL_FILE)
            break;
    }
    return result;
}

static json_object *read_reply(CURL *curl, const char *server, struct error *error)
{
    struct buffer text = {0};
    CURLcode result = perform(curl, &text);
    json_object *reply = json_parse_object(text.data, text.length);
    long status = 0;

    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    buffer_free(&text);
    if (result == CURLE_OK && status / 100 == 2 && reply)
        return reply;
    if (json_member(reply, "error"))
        error_set(error, "%s%s", json_text(reply, "error"),
                  status == 401 ? "; set DETONATOR_TOKEN to one from `detonator token create NAME`" : "");
    else if (result != CURLE_OK)
        error_set(error, "cannot reach the service at %s: %s%s", server, curl_easy_strerror(result),
                  result == CURLE_COULDNT_CONNECT ? "; start it with detonator serve" : "");
    else
        error_set(error, "%s answered with status %ld, and is not a Detonator service", server, status);
    error->code = json_member(reply, "error") && status / 100 == 4 ? ERROR_REFUSED : ERROR_FAILED;
    json_object_put(reply);
    return NULL;
}

json_object *client_call(const struct invocation *invocation, struct call *call, struct error *error)
{
    CURL *curl = curl_easy_init();
    bool has_form = strcmp(call->method, "POST") == 0 && call->names.count + call->files.count;
    char *server = find_server(invocation), *url = make_url(curl, server, call, !has_form);
    curl_mime *form = has_form ? make_form(curl, call) : NULL;
    struct curl_slist *headers = make_headers(options_get(&invocation->options, OPTION_TOKEN));

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SILENCE_SECONDS);
    if (text_fits_any(server, "*://localhost:* *://127.* *://[::1]*"))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (options_get(&invocation->options, OPTION_CA_CERTIFICATE))
        curl_easy_setopt(curl, CURLOPT_CAINFO, options_get(&invocation->options, OPTION_CA_CERTIFICATE));
    if (form)
        curl_easy_setopt(curl, CURLOPT_MIMEPOST, form);
    else
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);

    json_object *reply = read_reply(curl, server, error);

    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    curl_mime_free(form);
    strings_free(&call->names);
    strings_free(&call->values);
    strings_free(&call->file_fields);
    strings_free(&call->files);
    free(url);
    free(server);
    return reply;
}

json_object *client_get(const struct invocation *invocation, struct error *error, const char *format, ...)
{
    char path[128];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return client_call(invocation, &(struct call){.method = "GET", .path = path}, error);
}
