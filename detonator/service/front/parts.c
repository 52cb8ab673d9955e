#include "detonator/service/front/parts.h"

#include <string.h>
#include <sys/socket.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/service/fields.h"

#define FORM_BLOCK_BYTES 65536
#define NAME_BYTES 8192

/* A service that has stopped listening has a reply. After any other failure, each would wait for the other.
 */
static void check_sent(struct parts *parts, bool was_sent)
{
    parts->stopped = !was_sent;
    if (!was_sent && !message_peer_has_gone())
        shutdown(parts->channel, SHUT_RDWR);
}

static void tell(struct parts *parts, uint32_t type, const void *bytes, size_t length)
{
    if (!parts->stopped)
        check_sent(parts, message_send(parts->channel, type, bytes, length));
}

static void tell_bytes(struct parts *parts, const void *bytes, size_t length)
{
    if (!parts->stopped)
        check_sent(parts, message_send_stream(parts->channel, FRONT_BYTES, bytes, length));
}

static void stop(struct parts *parts, uint32_t type, const char *sentence)
{
    tell(parts, type, sentence, strlen(sentence));
    parts->stopped = true;
}

static void tell_named(struct parts *parts, uint32_t type, const char *name, struct cursor rest)
{
    struct buffer both = {0};

    buffer_add(&both, name, strnlen(name, NAME_BYTES));
    buffer_add(&both, "", 1);
    buffer_add(&both, rest.data, rest.left);
    if (both.length > MESSAGE_MAX_BYTES)
        stop(parts, FRONT_TOO_LARGE, "");
    else
        tell(parts, type, both.data, both.length);
    buffer_free(&both);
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

static void begin_part(struct parts *parts, const char *field, const char *file_name)
{
    char *name = file_name ? decode_name(file_name) : NULL;

    free(parts->field);
    free(parts->file_name);
    parts->field = xstrdup(field);
    parts->file_name = file_name ? xstrdup(file_name) : NULL;
    parts->has_bytes = false;
    tell_named(parts, name ? FRONT_FILE : FRONT_FIELD, field, cursor_of_text(name));
    free(name);
}

/* A part's first call may have no bytes, and its second is then at offset 0 too. */
static enum MHD_Result take_piece(void *context, enum MHD_ValueKind kind, const char *field,
                                  const char *file_name, const char *type, const char *encoding,
                                  const char *bytes, uint64_t offset, size_t length)
{
    struct parts *parts = context;
    bool goes_on = length && !parts->has_bytes && text_is(field, parts->field) &&
                   (file_name ? text_is(file_name, parts->file_name) : !parts->file_name);

    (void)kind, (void)type, (void)encoding;
    if (!field)
        stop(parts, FRONT_REFUSED, "a part of the form has no name in quotes");
    else if (!offset && !goes_on)
        begin_part(parts, field, file_name);
    parts->has_bytes |= length > 0;
    tell_bytes(parts, bytes, length);
    return parts->stopped ? MHD_NO : MHD_YES;
}

static enum MHD_Result take_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_length, const char *value, size_t length)
{
    (void)kind;
    if (name_length)
        tell_named(context, FRONT_ARGUMENT, name,
                   (struct cursor){(const uint8_t *)(value ? value : ""), length});
    return MHD_YES;
}

void parts_begin(struct parts *parts, struct MHD_Connection *connection, int channel,
                 const struct terms *terms)
{
    const char *type = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Type");

    *parts = (struct parts){.channel = channel, .stopped = terms->refused, .room = terms->most_body};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_argument, parts);
    if (parts->stopped || !type)
        return;
    if (text_fits_any(type, "multipart/form-data* application/x-www-form-urlencoded*")) {
        parts->kind = PARTS_FORM;
        parts->form = MHD_create_post_processor(connection, FORM_BLOCK_BYTES, take_piece, parts);
        if (!parts->form)
            stop(parts, FRONT_REFUSED, "the form's Content-Type has no boundary that can be used");
    } else if (terms->takes_file && !text_fits(type, "application/json*")) {
        parts->kind = PARTS_FILE;
        begin_part(parts, "file", "sample");
    }
}

static void check_form(struct parts *parts, bool understood)
{
    if (!understood)
        stop(parts, FRONT_REFUSED, "the form is malformed or cut short");
}

void parts_add(struct parts *parts, const char *bytes, size_t length)
{
    parts->has_body = true;
    parts->room -= (int64_t)length;
    if (parts->room < 0 || (parts->kind == PARTS_JSON && parts->json.length + length > LIMIT_FIELD_BYTES))
        stop(parts, FRONT_TOO_LARGE, "");
    if (parts->stopped)
        return;
    if (parts->kind == PARTS_FORM)
        check_form(parts, MHD_post_process(parts->form, bytes, length) == MHD_YES);
    else if (parts->kind == PARTS_FILE)
        tell_bytes(parts, bytes, length);
    else
        buffer_add(&parts->json, bytes, length);
}

static void tell_field(struct parts *parts, const char *escaped, json_object *values)
{
    char *name = text_unescaped(escaped);

    if (!json_count(values))
        tell(parts, FRONT_EMPTY_LIST, name, strlen(name));
    FOR_EACH_ROW (value, values) {
        char *bytes = text_unescaped(json_as_text(value));

        begin_part(parts, name, NULL);
        tell_bytes(parts, bytes, strlen(bytes));
        free(bytes);
    }
    free(name);
}

static void tell_json(struct parts *parts)
{
    json_object *fields = json_object_new_object();
    struct error error;

    if (!fields_add_json(fields, &parts->json, &error)) {
        error_prefix(&error, "the request's body");
        stop(parts, FRONT_REFUSED, error.message);
    }
    json_object_object_foreach (fields, name, values)
        tell_field(parts, name, values);
    json_object_put(fields);
}

void parts_finish(struct parts *parts)
{
    struct MHD_PostProcessor *form = parts->form;

    parts->form = NULL;
    if (form)
        check_form(parts, MHD_destroy_post_processor(form) == MHD_YES || !parts->has_body);
    else if (parts->json.length && !parts->stopped)
        tell_json(parts);
    stop(parts, FRONT_END, "");
}

void parts_free(struct parts *parts)
{
    parts->stopped = true;
    if (parts->form)
        MHD_destroy_post_processor(parts->form);
    buffer_free(&parts->json);
    free(parts->file_name);
    free(parts->field);
}
