#include "detonator/service/http/exchange.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "detonator/service/log.h"

#define POLICY                                                                                               \
    "default-src 'self'; base-uri 'none'; form-action 'none'; object-src 'none'; frame-ancestors 'none'"

static void drop_reply(struct exchange *exchange)
{
    if (exchange->source.release)
        exchange->source.release(exchange->source.state);
    exchange->source = (struct source){0};
    exchange->has_policy = false;
    buffer_free(&exchange->headers);
}

void exchange_drop_files(struct exchange *exchange)
{
    FOR_EACH_ROW (file, exchange->files)
        unlink(json_text(file, "staged"));
}

void exchange_free(struct exchange *exchange)
{
    drop_reply(exchange);
    json_object_put(exchange->token);
    json_object_put(exchange->files);
    json_object_put(exchange->fields);
    for (size_t i = 0; i < HEAD_TEXTS; i++)
        free(exchange->head[i]);
    free(exchange->word);
}

const char *exchange_who(const struct exchange *exchange)
{
    return json_text(exchange->token, "name");
}

void exchange_log(const struct exchange *exchange, const char *event, int64_t task, const char *detail)
{
    LOG(event, {"task", task ? NUMBER(task) : TEXT(NULL)}, {"by", TEXT(exchange_who(exchange))},
        {"from", TEXT(exchange->head[HEAD_ADDRESS])}, {"what", TEXT(detail)});
}

bool exchange_check_accepting(struct exchange *exchange, int64_t bytes, struct error *error)
{
    if (service_check_accepting(exchange->service, bytes, error))
        return true;
    exchange->status = exchange->service->shared->phase == PHASE_SERVING ? MHD_HTTP_INSUFFICIENT_STORAGE
                                                                         : MHD_HTTP_SERVICE_UNAVAILABLE;
    return false;
}

bool exchange_fail(struct exchange *exchange, unsigned status, struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    exchange->status = status;
    return false;
}

bool exchange_refused_as(struct exchange *exchange, unsigned status, const struct error *error)
{
    exchange->status = error->code == ERROR_REFUSED ? status : 0;
    return false;
}

json_object *wrapped(const char *key, json_object *value)
{
    json_object *object = value ? json_object_new_object() : NULL;

    if (value)
        json_set(object, key, value);
    return object;
}

void reply_header(struct exchange *exchange, const char *name, const char *value)
{
    exchange->has_policy |= strcmp(name, "Content-Security-Policy") == 0;
    buffer_add(&exchange->headers, name, strlen(name) + 1);
    buffer_add(&exchange->headers, value, strlen(value) + 1);
}

bool reply_source(struct exchange *exchange, const char *type, struct source source)
{
    drop_reply(exchange);
    exchange->source = source;
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return true;
}

static bool give_bytes(void *state, struct buffer *bytes)
{
    buffer_free(bytes);
    *bytes = *(struct buffer *)state;
    *(struct buffer *)state = (struct buffer){0};
    return true;
}

static void release_bytes(void *state)
{
    buffer_free(state);
    free(state);
}

bool reply_bytes(struct exchange *exchange, const char *type, const struct buffer *bytes)
{
    struct buffer *copy = xcalloc(1, sizeof *copy);

    buffer_add(copy, buffer_text(bytes), bytes->length);
    return reply_source(exchange, type,
                        (struct source){give_bytes, release_bytes, copy, (int64_t)copy->length});
}

bool reply_json(struct exchange *exchange, json_object *value)
{
    struct buffer text = {0};

    if (!value)
        return false;
    buffer_printf(&text, "%s\n", json_compact(value));
    reply_bytes(exchange, TYPE_JSON, &text);
    buffer_free(&text);
    json_object_put(value);
    return true;
}

static bool give_file(void *state, struct buffer *bytes)
{
    char block[MESSAGE_MAX_BYTES];
    ssize_t count = read(*(int *)state, block, sizeof block);

    buffer_add(bytes, block, count > 0 ? (size_t)count : 0);
    return count >= 0;
}

static void release_file(void *state)
{
    close_fd(state);
    free(state);
}

bool reply_file(struct exchange *exchange, const char *type, const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        close_fd(&fd);
        return exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no file %s", basename(path));
    }

    int *state = xcalloc(1, sizeof *state);

    *state = fd;
    return reply_source(exchange, type, (struct source){give_file, release_file, state, status.st_size});
}

bool reply_name(struct exchange *exchange, const char *format, ...)
{
    char name[160], header[200];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    snprintf(header, sizeof header, "attachment; filename=\"%s\"", name);
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_DISPOSITION, header);
    return true;
}

void reply_error(struct exchange *exchange, const struct error *error)
{
    static const char *const keys[] = {
        [DIALECT_OWN] = "error", [DIALECT_CUCKOO] = "message", [DIALECT_CAPE] = "error_value"};
    json_object *body = json_object_new_object();
    bool full = error->code != ERROR_REFUSED && !service_has_room_to_run(exchange->service);

    if (exchange->status < MHD_HTTP_BAD_REQUEST)
        exchange->status = error->code == ERROR_REFUSED ? MHD_HTTP_BAD_REQUEST
                           : full                       ? MHD_HTTP_INSUFFICIENT_STORAGE
                                                        : MHD_HTTP_INTERNAL_SERVER_ERROR;
    if (exchange->dialect == DIALECT_CAPE)
        json_set_flag(body, "error", true);
    json_set_bytes(body, keys[exchange->dialect], error->message);
    reply_json(exchange, body);
    if (exchange->status == MHD_HTTP_UNAUTHORIZED)
        reply_header(exchange, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (exchange->status > MHD_HTTP_INTERNAL_SERVER_ERROR || exchange->status == MHD_HTTP_TOO_MANY_REQUESTS)
        reply_header(exchange, MHD_HTTP_HEADER_RETRY_AFTER, "30");
}

bool reply_redirect(struct exchange *exchange, const char *format, ...)
{
    char place[LIMIT_URL_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    exchange->status = MHD_HTTP_SEE_OTHER;
    reply_bytes(exchange, "text/plain", &(struct buffer){0});
    reply_header(exchange, MHD_HTTP_HEADER_LOCATION, place);
    return true;
}

void reply_send(struct exchange *exchange, int channel)
{
    struct reply_head head = {exchange->source.size, exchange->status ? exchange->status : MHD_HTTP_OK};
    struct buffer bytes = {0};

    if (!exchange->has_policy)
        reply_header(exchange, "Content-Security-Policy", POLICY);
    reply_header(exchange, "X-Content-Type-Options", "nosniff");
    reply_header(exchange, "Referrer-Policy", "same-origin");
    reply_header(exchange, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    buffer_add(&bytes, &head, sizeof head);
    buffer_add(&bytes, exchange->headers.data, exchange->headers.length);

    bool ok = message_send(channel, FRONT_REPLY, bytes.data, bytes.length);

    while (ok && bytes.length) {
        buffer_clear(&bytes);
        ok = exchange->source.give(exchange->source.state, &bytes) &&
             message_send_stream(channel, FRONT_BYTES, bytes.data, bytes.length);
    }
    if (ok)
        message_send(channel, FRONT_END, NULL, 0);
    buffer_free(&bytes);
}
