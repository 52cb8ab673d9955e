#include "detonator/service/http/body.h"

#include <string.h>
#include <unistd.h>

#include "common/text.h"

#define FORM_BLOCK_BYTES 65536
#define ENVELOPE_BYTES ((int64_t)MIB) /* for a form's fields and boundaries */
#define ROOM_CHECK_BYTES ((int64_t)MIB)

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

static bool check_length(struct exchange *exchange, int64_t length, struct error *error)
{
    unsigned uploads = exchange->route->uploads;

    return length <= (uploads ? uploads * exchange->service->max_upload + ENVELOPE_BYTES
                              : (int64_t)LIMIT_FIELD_BYTES) ||
           refuse_size(exchange, error);
}

/* Browsers and curl spell a quote, CR and LF in a file's name so. Old ones send a whole Windows path. */
static char *decode_name(const char *given)
{
    struct buffer name = {0};

    if (text_fits(given, "*:\\*") && given[1] == ':')
        given = strrchr(given, '\\') + 1;
    for (; *given; given++) {
        bool coded = text_starts_with(given, "%22") || text_starts_with(given, "%0D") ||
                     text_starts_with(given, "%0A");

        buffer_add(&name, !coded ? given : given[2] == '2' ? "\"" : given[2] == 'D' ? "\r" : "\n", 1);
        given += coded ? 2 : 0;
    }
    return buffer_release(&name);
}

static bool begin_part(struct body *body, const char *field, const char *file_name, struct error *error)
{
    body->field = xstrdup(field);
    if (!file_name)
        return true;
    body->file_name = decode_name(file_name);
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

/* A part's first call may have no bytes, and its second is then at offset 0 too. */
static enum MHD_Result take_piece(void *context, enum MHD_ValueKind kind, const char *field,
                                  const char *file_name, const char *type, const char *encoding,
                                  const char *bytes, uint64_t offset, size_t length)
{
    struct body *body = context;
    char *name = file_name ? decode_name(file_name) : NULL;
    bool goes_on = field && body->field && length && !body->text.length &&
                   !(body->file_name && body->staging.size) && strcmp(field, body->field) == 0 &&
                   (name && body->file_name ? strcmp(name, body->file_name) == 0 : name == body->file_name);

    (void)kind, (void)type, (void)encoding;
    free(name);
    if (!field)
        body->failed = !error_refuse(body->error, "a part of the form has no name in quotes");
    else if (!body->failed && !offset && !goes_on)
        body->failed = !end_part(body, body->error) || !begin_part(body, field, file_name, body->error);
    body->failed = body->failed || !add_to_part(body, bytes, length, body->error);
    return body->failed ? MHD_NO : MHD_YES;
}

static enum MHD_Result take_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_length, const char *value, size_t length)
{
    struct body *body = context;

    (void)kind;
    body->failed =
        name_length && !fields_add(body->exchange->fields, name, value ? value : "", length, body->error);
    return body->failed ? MHD_NO : MHD_YES;
}

bool body_begin(struct body *body, struct exchange *exchange, struct error *error)
{
    const char *type = exchange_header(exchange, "Content-Type"),
               *length = exchange_header(exchange, "Content-Length");
    int64_t announced = length ? strtoll(length, NULL, 10) : 0;

    *body = (struct body){.exchange = exchange, .error = error};
    MHD_get_connection_values_n(exchange->connection, MHD_GET_ARGUMENT_KIND, take_argument, body);
    if (body->failed || !check_length(exchange, announced, error) || !check_room(exchange, announced, error))
        return false;
    if (type && text_fits_any(type, "multipart/form-data* application/x-www-form-urlencoded*")) {
        body->kind = BODY_FORM;
        body->form = MHD_create_post_processor(exchange->connection, FORM_BLOCK_BYTES, take_piece, body);
        return body->form || error_refuse(error, "the form's Content-Type has no boundary that can be used");
    }
    if (!exchange->route->uploads || !type || text_fits(type, TYPE_JSON "*"))
        return true;
    body->kind = BODY_FILE;
    return begin_part(body, "file", "sample", error);
}

static bool check_form(struct body *body, bool understood, struct error *error)
{
    return !body->failed && (understood || error_refuse(error, "the form is malformed or cut short"));
}

bool body_add(struct body *body, const char *bytes, size_t length, struct error *error)
{
    int64_t before = body->received;

    body->error = error;
    body->received += (int64_t)length;
    if (!check_length(body->exchange, body->received, error) ||
        (before / ROOM_CHECK_BYTES != body->received / ROOM_CHECK_BYTES &&
         !check_room(body->exchange, 0, error)))
        return false;
    return body->kind == BODY_FORM
               ? check_form(body, MHD_post_process(body->form, bytes, length) == MHD_YES, error)
               : add_to_part(body, bytes, length, error);
}

bool body_finish(struct body *body, struct error *error)
{
    struct MHD_PostProcessor *form = body->form;

    body->error = error;
    body->form = NULL;
    if (form && !check_form(body, MHD_destroy_post_processor(form) == MHD_YES || !body->received, error))
        return false;
    if (body->kind == BODY_JSON)
        return fields_add_json(body->exchange->fields, &body->text, error) ||
               error_prefix(error, "the request's body");
    return end_part(body, error);
}

void body_free(struct body *body)
{
    struct error ignored;

    body->error = &ignored;
    body->failed = true;
    if (body->form)
        MHD_destroy_post_processor(body->form);
    for (size_t i = 0; body->exchange && i < json_count(body->exchange->files); i++)
        unlink(json_text(json_at(body->exchange->files, i), "staged"));
    staging_abandon(&body->staging);
    buffer_free(&body->text);
    free(body->file_name);
    free(body->field);
}
