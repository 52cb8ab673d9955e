/* The source of a VBA project, [MS-OVBA]. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"

#define CHUNK_BYTES 4096

enum {
    RECORD_VERSION = 0x09, /* two bytes longer than it says */
    RECORD_STREAM_NAME = 0x1a,
    RECORD_OFFSET = 0x31,
    RECORD_WIDE_STREAM_NAME = 0x32
};

static void decompress_chunk(struct buffer *plain, struct cursor chunk)
{
    size_t start = plain->length;

    for (uint32_t flags; cursor_take_number(&chunk, 1, &flags);) {
        for (int bit = 0; bit < 8 && chunk.left && plain->length - start < CHUNK_BYTES; bit++) {
            if (!(flags >> bit & 1)) {
                buffer_add(plain, cursor_take(&chunk, 1), 1);
                continue;
            }

            size_t token = cursor_little(chunk, 0, 2), done = plain->length - start;
            unsigned offset_bits = done > 16 ? g_bit_storage(done - 1) : 4;
            size_t offset = (token >> (16 - offset_bits)) + 1, length = (token & 0xffffU >> offset_bits) + 3;

            if (!cursor_take(&chunk, 2) || offset > done)
                return;
            while (length--)
                buffer_add(plain, &(char){buffer_text(plain)[plain->length - offset]}, 1);
        }
    }
}

void vba_decompress(struct buffer *plain, struct cursor packed)
{
    if (!cursor_starts_with(packed, "\1"))
        return;
    for (packed = cursor_from(packed, 1); packed.left > 2 && plain->length < 2 * LIMIT_DOCUMENT_CODE_BYTES;) {
        size_t header = cursor_little(packed, 0, 2), size = (header & 0xfff) + 3;
        struct cursor chunk = cursor_from(cursor_first(packed, size), 2);

        header & 0x8000 ? decompress_chunk(plain, chunk) : buffer_add(plain, chunk.data, chunk.left);
        packed = cursor_from(packed, size);
    }
}

static void read_module(struct document *document, GsfInfile *storage, const char *name, size_t offset,
                        struct buffer *all)
{
    struct buffer stream = {0}, source = {0}, code = {0};

    storage_read(document, storage, name, &stream);
    vba_decompress(&source, cursor_from(buffer_cursor(&stream), offset));
    if (!source.length)
        document_note_unread(document, "the source of its macro %.100s is missing", name);
    for (struct cursor rest = buffer_cursor(&source); rest.left;) {
        struct cursor line = cursor_take_line(&rest);

        if (!cursor_starts_with(line, "Attribute VB_") || memchr(line.data, ':', line.left))
            buffer_printf(&code, "%.*s\n", (int)line.left, line.data);
    }
    if (pattern_is_in("(?im)^\\s*(?!Option \\w+( \\w+)?$)[^'\\s]", buffer_cursor(&code), NULL)) {
        document_add_active(document, "macro", name, buffer_cursor(&code));
        document_tell_text(document, "opens_in", "office");
        links_find(document, "code", buffer_cursor(&code));
    }
    buffer_add_text(all, buffer_text(&code));
    buffer_free(&code);
    buffer_free(&source);
    buffer_free(&stream);
}

/* Office runs the compiled form if it can, so the source may be a decoy. */
static void compare_with_compiled(struct document *document, GsfInfile *storage, const struct buffer *source)
{
    struct buffer compiled = {0};

    storage_read(document, storage, "_VBA_PROJECT", &compiled);
    FOR_EACH_WORD (word, "CreateObject", "GetObject", "Shell", "CallByName", "URLDownloadToFile")
        if (bytes_find(buffer_cursor(&compiled), word, strlen(word)).left &&
            !strcasestr(buffer_text(source), word))
            document_note_unread(document, "its compiled macros name %s, which their source lacks", word);
    buffer_free(&compiled);
}

void office_read_vba(struct document *document, GsfInfile *storage)
{
    struct buffer packed = {0}, listing = {0}, name = {0}, all = {0};
    size_t modules = 0;

    storage_read(document, storage, "dir", &packed);
    vba_decompress(&listing, buffer_cursor(&packed));
    for (struct cursor rest = buffer_cursor(&listing); rest.left >= 6 && modules <= LIMIT_DOCUMENT_PARTS;) {
        size_t kind = cursor_little(rest, 0, 2),
               size = kind == RECORD_VERSION ? 6 : cursor_little(rest, 2, 4);
        struct cursor data = cursor_first(cursor_from(rest, 6), size);

        if (kind == RECORD_STREAM_NAME || (kind == RECORD_WIDE_STREAM_NAME && size)) {
            buffer_clear(&name);
            kind == RECORD_STREAM_NAME ? buffer_add(&name, data.data, data.left)
                                       : text_add_utf16(&name, data, false);
        } else if (kind == RECORD_OFFSET) {
            read_module(document, storage, buffer_text(&name), cursor_little(data, 0, 4), &all);
            modules++;
        }
        rest = cursor_from(rest, 6 + size);
    }
    if (!modules || modules > LIMIT_DOCUMENT_PARTS)
        document_note_unread(document, "the list of its macros is damaged or too long");
    compare_with_compiled(document, storage, &all);
    buffer_free(&all);
    buffer_free(&name);
    buffer_free(&listing);
    buffer_free(&packed);
}
