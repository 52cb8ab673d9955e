/* A mail as Outlook saves it, [MS-OXMSG]. */
#include <stdio.h>
#include <string.h>
#include <ytnef.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/letter.h"
#include "detonator/intake/documents/parts/links.h"

#define PROPERTY "__substg1.0_"
#define INNER_STORAGE PROPERTY "3701000D"

/* The first of these properties that it has, in UTF-8, as a new string. */
static char *text_of(struct document *document, GsfInfile *storage, const char *tags)
{
    struct buffer text = {0}, wide = {0};
    char name[32];

    for (; *tags && !text.length; tags += 4 + (tags[4] == ' ')) {
        snprintf(name, sizeof name, PROPERTY "%.4s001F", tags);
        storage_read(document, storage, name, &wide);
        text_add_utf16(&text, buffer_cursor(&wide), false);
        name[strlen(name) - 1] = 'E';
        storage_read(document, storage, name, &text);
        buffer_free(&wide);
    }
    return buffer_release(&text);
}

static void add_header(struct buffer *headers, const char *format, char *value)
{
    const char *slot = strchr(format, '%');

    if (*value)
        buffer_printf(headers, "%.*s%s%s", (int)(slot - format), format, g_strdelimit(value, "\r\n\"", ' '),
                      slot + 1);
    free(value);
}

/* A mail that came from outside has its real headers. */
static void read_headers(struct document *document, GsfInfile *storage)
{
    char *real = text_of(document, storage, "007D");
    struct cursor from_first;
    struct buffer headers = {0};

    if (pattern_is_in("(?im)^From:", cursor_of_text(real), NULL) &&
        pattern_is_in("(?ms)^([\\w-]+:.*)", cursor_of_text(real), &from_first)) {
        buffer_add(&headers, from_first.data, from_first.left);
    } else {
        add_header(&headers, "Subject: %\n", text_of(document, storage, "0037"));
        buffer_add_text(&headers, "From: ");
        add_header(&headers, "\"%\" ", text_of(document, storage, "0C1A"));
        add_header(&headers, "<%>", text_of(document, storage, "5D01 0C1F"));
    }
    buffer_add_text(&headers, "\n\n");
    letter_read_message(document, buffer_cursor(&headers), NULL);
    buffer_free(&headers);
    free(real);
}

static void copy_storage(struct document *document, GsfInfile *from, GsfOutfile *to, size_t depth)
{
    for (int i = 0; i < gsf_infile_num_children(from); i++) {
        GsfInfile *inner = storage_open(from, i);
        GsfOutput *copy = gsf_outfile_new_child(to, gsf_infile_name_by_index(from, i), inner != NULL);
        struct buffer bytes = {0};

        if (!inner && storage_read(document, from, gsf_infile_name_by_index(from, i) ?: "", &bytes) &&
            bytes.length)
            gsf_output_write(copy, bytes.length, bytes.data);
        else if (inner && depth < LIMIT_DOCUMENT_DEPTH)
            copy_storage(document, inner, GSF_OUTFILE(copy), depth + 1);
        else if (inner)
            document_note_unread(document, "its parts are nested too deeply");
        gsf_output_close(copy);
        g_object_unref(copy);
        g_clear_object(&inner);
        buffer_free(&bytes);
    }
}

/* An attached mail or object is a storage, which becomes a file of its own. */
static void add_inner_storage(struct document *document, GsfInfile *attachment, struct buffer *content)
{
    GsfInput *inner = gsf_infile_child_by_name(attachment, INNER_STORAGE);

    if (!inner)
        return;

    GsfOutput *memory = gsf_output_memory_new();
    GsfOutfile *file = gsf_outfile_msole_new(memory);

    copy_storage(document, GSF_INFILE(inner), file, 0);
    gsf_output_close(GSF_OUTPUT(file));
    buffer_add(content, gsf_output_memory_get_bytes(GSF_OUTPUT_MEMORY(memory)),
               (size_t)gsf_output_size(memory));
    g_object_unref(file);
    g_object_unref(memory);
    g_object_unref(inner);
}

static void read_attachment(struct document *document, GsfInfile *attachment, struct letter *letter)
{
    char *name = text_of(document, attachment, "3707 3704 3001"), *id = text_of(document, attachment, "3712");
    char *path = text_of(document, attachment, "370D 3708");
    struct buffer content = {0};

    if (!storage_read(document, attachment, PROPERTY "37010102", &content))
        add_inner_storage(document, attachment, &content);
    if (!content.length)
        links_add(document, "external", path, name);
    document_embed(document, name, buffer_cursor(&content));
    letter_add_picture(letter, id, buffer_cursor(&content));
    buffer_free(&content);
    free(path);
    free(id);
    free(name);
}

/* Some mails have their links only in this form of the body. */
static void read_rich_text(struct document *document, GsfInfile *storage)
{
    struct buffer packed = {0};
    int size = 0;

    storage_read(document, storage, PROPERTY "10090102", &packed);
    if (packed.length >= 16 && cursor_little(buffer_cursor(&packed), 4, 4) <= LIMIT_DOCUMENT_PART_BYTES) {
        uint8_t *text = DecompressRTF(&(variableLength){packed.data, (int)packed.length}, &size);

        if (text)
            links_find(document, "link", (struct cursor){text, (size_t)size});
        else
            document_note_unread(document, "its rich text is damaged");
        free(text);
    }
    buffer_free(&packed);
}

void office_read_outlook(struct document *document, GsfInfile *storage)
{
    char *text = text_of(document, storage, "1000"), *html = text_of(document, storage, "1013");
    struct letter letter = {0};

    document_tell_text(document, "format", "mail");
    read_headers(document, storage);
    buffer_add_text(&letter.text, text);
    if (*html || !storage_read(document, storage, PROPERTY "10130102", &letter.html))
        buffer_add_text(&letter.html, html);
    for (int i = 0; i < gsf_infile_num_children(storage); i++) {
        GsfInfile *attachment = text_fits(gsf_infile_name_by_index(storage, i) ?: "", "__attach_*")
                                    ? storage_open(storage, i)
                                    : NULL;

        if (attachment)
            read_attachment(document, attachment, &letter);
        g_clear_object(&attachment);
    }
    letter_finish(document, &letter);
    read_rich_text(document, storage);
    free(html);
    free(text);
}
