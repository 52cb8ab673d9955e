/* Mail: MIME, mbox and uuencode. */
#include <archive.h>
#include <string.h>

#include "common/parsing/mime.h"
#include "detonator/intake/archives/container.h"
#include "detonator/intake/recognition.h"

static void add_part(struct container *container, const char *name, const char *suffix, struct cursor content)
{
    char *path = name ? xstrdup(name) : xasprintf("part-%zu%s", container->count + 1, suffix);

    container_add(container, path, content.data, content.left);
    free(path);
}

/* A space stands for zero, and mail programs add and drop those at a line's end. Its first letter has its
 * length. */
static void add_encoded_line(struct buffer *encoded, struct cursor line)
{
    size_t length = line.left ? 1 + (((size_t)(*line.data - ' ') & 63) + 2) / 3 * 4 : 1;

    for (size_t i = 0; i < length; i++)
        buffer_add(encoded, i < line.left && line.data[i] != ' ' ? line.data + i : (const uint8_t *)"`", 1);
}

/* Returns the text that follows the file's last line. */
static struct cursor add_uuencoded(struct container *container, const char *name, struct cursor text)
{
    struct cursor rest = text;
    struct buffer encoded = {0};
    struct cursor content;
    bool is_base64 = cursor_starts_with(text, "begin-base64"), ended = false;

    while (!ended && rest.left && encoded.length < 2 * text.left) {
        struct cursor line = cursor_take_line(&rest), bare = cursor_trim(line);

        ended =
            is_base64 ? cursor_starts_with(bare, "====") : bare.left == 3 && cursor_starts_with(bare, "end");
        if (is_base64 || ended || !encoded.length)
            buffer_add(&encoded, bare.data, bare.left);
        else
            add_encoded_line(&encoded, line);
        buffer_add_text(&encoded, "\n");
    }
    container_decode(container, ARCHIVE_FILTER_UU, buffer_cursor(&encoded), &content);
    if (!ended)
        container_fail(container, READ_DAMAGED, "its uuencoded file %.200s has no end", name);
    if (content.left)
        container_add_mapped(container, name, content);
    else
        container_fail(container, READ_DAMAGED, "its uuencoded file %.200s cannot be decoded", name);
    buffer_free(&encoded);
    return rest;
}

static void add_text(struct container *container, struct cursor text)
{
    while (text.left && container->reading != READ_REFUSED) {
        char *name = recognise_uuencoded(text);

        if (name) {
            text = add_uuencoded(container, name, text);
        } else {
            struct cursor line = cursor_take_line(&text);

            buffer_add(&container->text, line.data, line.left);
            buffer_add_text(&container->text, "\n");
        }
        free(name);
    }
}

void container_read_uuencoded(struct container *container)
{
    add_text(container, container->file);
}

/* A mail inside the mail becomes a member, and is opened in its turn. */
void container_read_mail(struct container *container)
{
    struct cursor message = recognise_mail(container->file);
    struct mime mime = {0};

    if (!mime_read(message.left ? message : container->file, &mime))
        container_fail(container, READ_DAMAGED, "it is damaged (its headers cannot be read)");
    for (size_t i = 0; i < mime.count; i++)
        add_part(container, mime.files[i].name, mime.files[i].is_mail ? ".eml" : "",
                 buffer_cursor(&mime.files[i].content));
    add_text(container, buffer_cursor(&mime.text));
    if (mime.subject)
        buffer_printf(&container->text, "Subject: %s\n", mime.subject);
    container_add_leftover(container, cursor_trim(buffer_cursor(&mime.outside)), 0, mime.outside.length);
    if (mime.is_partial)
        container_fail(container, READ_SPLIT, "it is one part of a split mail, and the others are missing");
    mime_free(&mime);
}

void container_read_mbox(struct container *container)
{
    for (struct cursor rest = recognise_mail(container->file);
         rest.left && container->reading != READ_REFUSED;) {
        struct cursor next = recognise_next_mail(rest);
        char *path = xasprintf("mail-%zu.eml", container->count + 1);

        container_add(container, path, rest.data, rest.left - next.left);
        rest = next;
        free(path);
    }
}
