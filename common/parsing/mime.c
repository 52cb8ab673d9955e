#include "common/parsing/mime.h"

#include <gmime/gmime.h>

#include "common/memory.h"

void mime_prepare(void)
{
    g_mime_init();
}

static struct buffer *add_file(struct mime *mime, const char *name, bool is_mail)
{
    mime->files = array_grow(mime->files, mime->count, sizeof *mime->files);
    mime->files[mime->count] = (struct mime_file){.name = name ? xstrdup(name) : NULL, .is_mail = is_mail};
    return &mime->files[mime->count++].content;
}

static bool is_body(GMimeObject *object)
{
    GMimeContentType *type = g_mime_object_get_content_type(object);
    bool is_shown = g_mime_content_type_is_type(type, "text", "plain") ||
                    g_mime_content_type_is_type(type, "text", "html");

    return is_shown && !g_mime_part_get_filename(GMIME_PART(object)) &&
           !g_mime_part_is_attachment(GMIME_PART(object));
}

static void add_outside(struct mime *mime, const char *text)
{
    if (text)
        buffer_printf(&mime->outside, "%s\n", text);
}

static void take_part(GMimeObject *parent, GMimeObject *object, void *context)
{
    struct mime *mime = context;
    GMimeStream *stream = g_mime_stream_mem_new();
    GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));
    struct buffer *place = NULL;

    (void)parent;
    mime->is_partial |= GMIME_IS_MESSAGE_PARTIAL(object);
    if (GMIME_IS_MULTIPART(object)) {
        add_outside(mime, g_mime_multipart_get_prologue(GMIME_MULTIPART(object)));
        add_outside(mime, g_mime_multipart_get_epilogue(GMIME_MULTIPART(object)));
    } else if (GMIME_IS_MESSAGE_PART(object) && g_mime_message_part_get_message(GMIME_MESSAGE_PART(object))) {
        g_mime_object_write_to_stream(
            GMIME_OBJECT(g_mime_message_part_get_message(GMIME_MESSAGE_PART(object))), NULL, stream);
        place = add_file(mime, NULL, true);
    } else if (GMIME_IS_PART(object) && g_mime_part_get_content(GMIME_PART(object))) {
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(GMIME_PART(object)), stream);
        place = is_body(object) ? &mime->text
                                : add_file(mime, g_mime_part_get_filename(GMIME_PART(object)), false);
    }
    if (place == &mime->text && place->length && place->data[place->length - 1] != '\n')
        buffer_add_text(place, "\n");
    if (place)
        buffer_add(place, bytes->data, bytes->len);
    g_object_unref(stream);
}

bool mime_read(struct cursor message, struct mime *mime)
{
    GMimeStream *stream = g_mime_stream_mem_new_with_buffer((const char *)message.data, message.left);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    GMimeMessage *parsed = g_mime_parser_construct_message(parser, NULL);

    if (parsed) {
        if (g_mime_message_get_subject(parsed))
            mime->subject = xstrdup(g_mime_message_get_subject(parsed));
        g_mime_message_foreach(parsed, take_part, mime);
        g_object_unref(parsed);
    }
    g_object_unref(parser);
    g_object_unref(stream);
    return parsed != NULL;
}

void mime_free(struct mime *mime)
{
    for (size_t i = 0; i < mime->count; i++) {
        free(mime->files[i].name);
        buffer_free(&mime->files[i].content);
    }
    free(mime->files);
    free(mime->subject);
    buffer_free(&mime->text);
    buffer_free(&mime->outside);
}
