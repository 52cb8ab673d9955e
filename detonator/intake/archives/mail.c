/* A mail's attachments, by GMime. g_mime_init has been called. */
#include <gmime/gmime.h>

#include "detonator/intake/archives/container.h"

static void add_stream(struct container *container, const char *name, const char *suffix, GMimeStream *stream)
{
    GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));
    char *path = name ? xstrdup(name) : xasprintf("part-%zu%s", container->count + 1, suffix);

    container_add(container, path, bytes->data, bytes->len);
    free(path);
}

/* A mail inside the mail becomes a member, and is opened in its turn. The text of the mail is no member. */
static void take_part(GMimeObject *parent, GMimeObject *object, void *container)
{
    GMimeStream *stream = g_mime_stream_mem_new();

    (void)parent;
    if (GMIME_IS_MESSAGE_PART(object) && g_mime_message_part_get_message(GMIME_MESSAGE_PART(object))) {
        g_mime_object_write_to_stream(
            GMIME_OBJECT(g_mime_message_part_get_message(GMIME_MESSAGE_PART(object))), NULL, stream);
        add_stream(container, NULL, ".eml", stream);
    } else if (GMIME_IS_PART(object) && g_mime_part_get_content(GMIME_PART(object)) &&
               (g_mime_part_get_filename(GMIME_PART(object)) || !GMIME_IS_TEXT_PART(object))) {
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(GMIME_PART(object)), stream);
        add_stream(container, g_mime_part_get_filename(GMIME_PART(object)), "", stream);
    }
    g_object_unref(stream);
}

void container_read_mail(struct container *container)
{
    GMimeStream *stream =
        g_mime_stream_mem_new_with_buffer((const char *)container->file.data, container->file.left);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);

    if (message) {
        g_mime_message_foreach(message, take_part, container);
        g_object_unref(message);
    } else {
        container_fail(container, READ_DAMAGED, "it is damaged (its headers cannot be read)");
    }
    g_object_unref(parser);
    g_object_unref(stream);
}
