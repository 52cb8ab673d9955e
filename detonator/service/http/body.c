#include "detonator/service/http/body.h"

#include <string.h>

#include "detonator/service/storage/staging.h"

#define ENVELOPE_BYTES ((int64_t)MIB) /* for a form's fields and boundaries */
#define ROOM_CHECK_BYTES ((int64_t)MIB)

struct body {
    struct exchange *exchange;
    char *field, *file_name; /* of the part that is arriving */
    struct buffer text;
    struct staging staging;
    int64_t received, text_bytes;
    struct message message;
};

bool body_receive_head(struct exchange *exchange, int channel)
{
    struct message *message = xcalloc(1, sizeof *message);
    bool ok = message_receive(channel, message, false, 0) && message->type == FRONT_HEAD;

    for (size_t i = 0, at = 0; ok && i < HEAD_TEXTS && at < message->length; i++) {
        exchange->head[i] = message->data[at] ? xstrdup(message->data + at + 1) : NULL;
        at += strlen(message->data + at) + 1;
    }
    free(message);
    return exchange->head[HEAD_METHOD] && exchange->head[HEAD_PATH] && exchange->head[HEAD_ADDRESS];
}

static bool check_room(struct exchange *exchange, int64_t bytes, struct error *error)
{
    return !exchange->route->uploads || exchange_check_accepting(exchange, bytes, error);
}

static bool refuse_size(struct exchange *exchange, struct error *error)
{
    if (!exchange->route->uploads)
        return exchange_fail(exchange, MHD_HTTP_CONTENT_TOO_LARGE, error,
                             "the request is too large: it may have %lu KiB", LIMIT_FIELD_BYTES / KIB);
    return exchange_fail(exchange, MHD_HTTP_CONTENT_TOO_LARGE, error,
                         "the request is too large: max-upload is %s for a file, a batch may have %d times "
                         "that, and the other fields %lu KiB",
                         options_get(exchange->service->options, OPTION_MAX_UPLOAD), LIMIT_BATCH_UPLOADS,
                         LIMIT_FIELD_BYTES / KIB);
}

int64_t body_limit(const struct exchange *exchange)
{
    unsigned uploads = exchange->route->uploads;

    return uploads ? uploads * exchange->service->max_upload + ENVELOPE_BYTES : (int64_t)LIMIT_FIELD_BYTES;
}

bool body_check_announced(struct exchange *exchange, struct error *error)
{
    int64_t length = exchange->head[HEAD_LENGTH] ? strtoll(exchange->head[HEAD_LENGTH], NULL, 10) : 0;

    return (length <= body_limit(exchange) || refuse_size(exchange, error)) &&
           check_room(exchange, length > 0 ? length : 0, error);
}

static bool begin_part(struct body *body, const char *field, const char *file_name, struct error *error)
{
    body->field = xstrdup(field);
    if (!file_name)
        return true;
    body->file_name = xstrdup(file_name);
    if (!body->exchange->route->uploads)
        return error_refuse(error, "this request takes no file");
    if (json_count(body->exchange->files) == LIMIT_REQUEST_FILES)
        return error_refuse(error, "a request may have %d files", LIMIT_REQUEST_FILES);
    return staging_begin(&body->staging, body->exchange->service->home, error);
}

static bool add_to_part(struct body *body, const char *bytes, size_t length, struct error *error)
{
    if (body->file_name)
        return (body->staging.size + (int64_t)length <= body->exchange->service->max_upload ||
                refuse_size(body->exchange, error)) &&
               staging_add(&body->staging, bytes, length, error);
    body->text_bytes += (int64_t)length;
    buffer_add(&body->text, bytes, length);
    return body->text_bytes <= (int64_t)LIMIT_FIELD_BYTES || refuse_size(body->exchange, error);
}

/* A form whose file was never chosen has a part with no name and no bytes. */
static bool end_part(struct body *body, struct error *error)
{
    bool ok = true;

    if (body->file_name && (*body->file_name || body->staging.size)) {
        json_object *file = staging_finish(&body->staging, error);

        ok = file != NULL;
        if (ok) {
            json_set_bytes(json_append(body->exchange->files, file), "field", body->field);
            json_set_bytes(file, "name", body->file_name);
        }
    } else if (body->field && !body->file_name) {
        ok = fields_add(body->exchange->fields, body->field, buffer_text(&body->text), body->text.length,
                        error);
    }
    staging_abandon(&body->staging);
    buffer_free(&body->text);
    free(body->file_name);
    free(body->field);
    body->field = body->file_name = NULL;
    return ok;
}

static bool count_bytes(struct body *body, size_t length, struct error *error)
{
    int64_t before = body->received;

    body->received += (int64_t)length;
    return (body->received <= body_limit(body->exchange) || refuse_size(body->exchange, error)) &&
           (before / ROOM_CHECK_BYTES == body->received / ROOM_CHECK_BYTES ||
            check_room(body->exchange, 0, error));
}

static bool take_message(struct body *body, struct error *error)
{
    const struct message *message = &body->message;
    size_t name_length = strlen(message->data), skipped = name_length + (name_length < message->length);
    const char *name = message->data, *rest = name + skipped;

    switch (message->type) {
    case FRONT_ARGUMENT:
        return fields_add(body->exchange->fields, name, rest, message->length - skipped, error);
    case FRONT_EMPTY_LIST:
        return end_part(body, error) && fields_add_none(body->exchange->fields, name, error);
    case FRONT_FIELD:
    case FRONT_FILE:
        return end_part(body, error) &&
               begin_part(body, name, message->type == FRONT_FILE ? rest : NULL, error);
    case FRONT_BYTES:
        return count_bytes(body, message->length, error) && add_to_part(body, name, message->length, error);
    case FRONT_END:
        return end_part(body, error);
    case FRONT_REFUSED:
        return error_refuse(error, "%s", name);
    case FRONT_TOO_LARGE:
        return refuse_size(body->exchange, error);
    default:
        return error_set(error, "the HTTP server sent a message that makes no sense");
    }
}

bool body_receive(struct exchange *exchange, int channel, struct error *error)
{
    struct body *body = xcalloc(1, sizeof *body);
    bool ok = true;

    body->exchange = exchange;
    while (ok && body->message.type != FRONT_END)
        ok = message_receive(channel, &body->message, false, 0)
                 ? take_message(body, error)
                 : error_refuse(error, "the caller left before its request was whole");
    staging_abandon(&body->staging);
    buffer_free(&body->text);
    free(body->file_name);
    free(body->field);
    free(body);
    return ok;
}
