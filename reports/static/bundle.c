#include "reports/static/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/limits.h"
#include "common/memory.h"
#include "common/parsing/pattern.h"
#include "common/text.h"

#define ARCHIVE_START "(?s)\\A(?:PK\\x03\\x04|\\x1f\\x8b|BZh|\\xfd7zXZ|\\xed\\xab\\xee\\xdb|.{257}ustar)"
#define INNER_ARCHIVES "data.tar.gz *.jar *.whl"
#define COOKIE "MEI\14\13\12\13\16"
#define COOKIE_BYTES 88
#define COOKIE_DISTANCE (1 * MIB) /* from the end; a signature or a table of sections may follow it */
#define ENTRY_HEAD_BYTES 18
#define MODULES_OFFSET 17 /* in a PYZ, after which they lie end to end */
#define BLOCK_BYTES (64 * KIB)

/* Returns false if there is no room for it. */
static bool add_block(struct bundle_visitor *visitor, struct buffer *content, const void *block,
                      size_t length)
{
    bool fits = length <= visitor->bytes && content->length < LIMIT_DOCUMENT_PART_BYTES;

    visitor->is_incomplete |= !fits;
    visitor->bytes -= fits ? length : 0;
    buffer_add(content, block, fits ? length : 0);
    return fits;
}

static bool has_room(struct bundle_visitor *visitor)
{
    visitor->is_incomplete |= !visitor->files;
    return visitor->files && visitor->files--;
}

static void visit_archive(struct cursor file, struct bundle_visitor *visitor, const char *around)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    uint8_t *block = xcalloc(1, BLOCK_BYTES);
    int status;

    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_lzma(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_rpm(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_cpio(archive);
    archive_read_support_format_zip_seekable(archive);
    archive_read_open_memory(archive, file.data, file.left);
    while (((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) &&
           !visitor->is_incomplete && has_room(visitor)) {
        const char *name = archive_entry_pathname(entry) ?: "unnamed";
        char *path = xasprintf("%s%s%.*s", around, *around ? "/" : "", LIMIT_PATH_BYTES, name);
        struct buffer content = {0};

        for (la_ssize_t count; (count = archive_read_data(archive, block, BLOCK_BYTES)) > 0 &&
                               add_block(visitor, &content, block, (size_t)count);)
            continue;
        if (!*around && text_fits_any(name, INNER_ARCHIVES))
            visit_archive(buffer_cursor(&content), visitor, path);
        if (content.length)
            visitor->take(visitor->context, path, buffer_cursor(&content), false);
        buffer_free(&content);
        free(path);
    }
    free(block);
    archive_read_free(archive);
}

/* Returns whether a whole stream was there, and moves past it. */
static bool inflate_one(struct cursor *rest, struct bundle_visitor *visitor, struct buffer *content)
{
    z_stream stream = {.next_in = rest->data, .avail_in = (uInt)rest->left};
    uint8_t block[BLOCK_BYTES / 4];
    int status = inflateInit(&stream);

    while (status == Z_OK) {
        stream.next_out = block;
        stream.avail_out = sizeof block;
        status = inflate(&stream, Z_NO_FLUSH);
        if (!add_block(visitor, content, block, sizeof block - stream.avail_out))
            status = Z_BUF_ERROR;
    }
    *rest = cursor_from(*rest, stream.total_in);
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static void visit_modules(struct cursor rest, const char *name, struct bundle_visitor *visitor)
{
    struct buffer content = {0};

    for (size_t number = 1; has_room(visitor) && inflate_one(&rest, visitor, &content); number++) {
        char *path = xasprintf("%s/module-%zu", name, number);

        visitor->take(visitor->context, path, buffer_cursor(&content), false);
        buffer_clear(&content);
        free(path);
    }
    buffer_free(&content);
}

/* An entry has an offset, two lengths, a flag for compression, a type and a name. Libraries have the type
 * "b". */
static void visit_entry(struct cursor package, struct cursor entry, struct bundle_visitor *visitor)
{
    uint32_t offset, length, whole, is_compressed, type;
    struct buffer inflated = {0};

    if (!cursor_take_number(&entry, 4, &offset) || !cursor_take_number(&entry, 4, &length) ||
        !cursor_take_number(&entry, 4, &whole) || !cursor_take_number(&entry, 1, &is_compressed) ||
        !cursor_take_number(&entry, 1, &type) || type == 'b')
        return;

    struct cursor content = cursor_first(cursor_from(package, offset), length);
    char *name = xasprintf("%.*s", (int)cursor_first(entry, LIMIT_LABEL_BYTES).left, entry.data);

    if (is_compressed)
        inflate_one(&content, visitor, &inflated);
    else
        add_block(visitor, &inflated, content.data, content.left);
    content = buffer_cursor(&inflated);
    if (type == 'z')
        visit_modules(cursor_from(content, MODULES_OFFSET), name, visitor);
    else if (content.left)
        visitor->take(visitor->context, name, content, type == 's');
    buffer_free(&inflated);
    free(name);
}

/* The cookie ends the package, and gives its length and the place of its table. */
static void visit_pyinstaller(struct cursor file, struct bundle_visitor *visitor)
{
    struct cursor rest = cursor_from(file, file.left > COOKIE_DISTANCE ? file.left - COOKIE_DISTANCE : 0),
                  cookie = {0};
    uint32_t length, table_offset, table_length, entry_length;

    for (const uint8_t *found; rest.left && (found = memmem(rest.data, rest.left, COOKIE, strlen(COOKIE)));)
        cookie = rest = cursor_from(rest, (size_t)(found - rest.data) + strlen(COOKIE));

    size_t end = file.left - cookie.left - strlen(COOKIE) + COOKIE_BYTES;

    if (!cursor_take_number(&cookie, 4, &length) || !cursor_take_number(&cookie, 4, &table_offset) ||
        !cursor_take_number(&cookie, 4, &table_length) || length > end)
        return;

    struct cursor package = cursor_from(file, end - length),
                  table = cursor_first(cursor_from(package, table_offset), table_length);

    while (cursor_take_number(&table, 4, &entry_length) && entry_length >= ENTRY_HEAD_BYTES &&
           has_room(visitor)) {
        visit_entry(package, cursor_first(table, entry_length - 4), visitor);
        table = cursor_from(table, entry_length - 4);
    }
}

void bundle_visit(struct cursor file, struct bundle_visitor *visitor)
{
    if (cursor_starts_with(file, "\177ELF") || cursor_starts_with(file, "MZ"))
        visit_pyinstaller(file, visitor);
    else if (pattern_is_in(ARCHIVE_START, cursor_first(file, KIB), NULL))
        visit_archive(file, visitor, "");
}
