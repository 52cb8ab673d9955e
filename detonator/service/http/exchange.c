#include "detonator/service/http/exchange.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "detonator/service/log.h"

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

const char *exchange_who(const struct exchange *exchange)
{
    return json_text(exchange->token, "name");
}

void exchange_log(const struct exchange *exchange, const char *event, int64_t task, const char *detail)
{
    LOG(event, {"task", task ? NUMBER(task) : TEXT(NULL)}, {"by", TEXT(exchange_who(exchange))},
        {"from", TEXT(exchange->address)}, {"what", TEXT(detail)});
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
    MHD_add_response_header(exchange->response, name, value);
}

bool reply_bytes(struct exchange *exchange, const char *type, const struct buffer *bytes)
{
    exchange->response = MHD_create_response_from_buffer(bytes->length, bytes->data, MHD_RESPMEM_MUST_COPY);
    if (!exchange->response)
        abort();
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return true;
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

bool reply_file(struct exchange *exchange, const char *type, const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        close_fd(&fd);
        return exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no file %s", basename(path));
    }
    exchange->response = MHD_create_response_from_fd64((uint64_t)status.st_size, fd);
    if (!exchange->response)
        abort();
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return true;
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
    if (exchange->status > MHD_HTTP_INTERNAL_SERVER_ERROR)
        reply_header(exchange, MHD_HTTP_HEADER_RETRY_AFTER, "30");
}
