/* Archives and compressed files, by libarchive. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "detonator/intake/archives/layout.h"
#include "detonator/intake/recognition.h"

#define HEADER_ROOM (8 * MIB) /* for what a compressed archive holds besides its members */

/* libarchive also calls a stream empty that fails in its first block. A true one is no longer than this. */
#define EMPTY_STREAM_BYTES 64

static const struct filter {
    const char *signature;
    int code;
} filters[] = {
    {"\x1f\x8b", ARCHIVE_FILTER_GZIP},         {"BZh", ARCHIVE_FILTER_BZIP2},
    {"\xfd\x37zXZ", ARCHIVE_FILTER_XZ},        {"\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD},
    {"\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD}, {"\x04\x22\x4d\x18", ARCHIVE_FILTER_LZ4},
    {"\x02\x21\x4c\x18", ARCHIVE_FILTER_LZ4},  {"LZIP", ARCHIVE_FILTER_LZIP},
    {"\x1f\x9d", ARCHIVE_FILTER_COMPRESS},     {"\x5d", ARCHIVE_FILTER_LZMA},
};

/* Left to choose, libarchive takes an archive for a zip that is stored in it. So the signature decides. */
static const struct format {
    size_t offset;
    const char *signature;
    int (*support)(struct archive *);
    struct cursor (*layout)(struct container *, struct cursor); /* NULL if libarchive stops where it ends */
} formats[] = {
    {0, "PK\3\4", archive_read_support_format_zip, layout_of_zip},
    {0, "PK\7\10", archive_read_support_format_zip, layout_of_zip},
    {0, "7z\xbc\xaf", archive_read_support_format_7zip, layout_of_7z},
    {0, "Rar!\x1a\7\1", archive_read_support_format_rar5, layout_of_rar5},
    {0, "Rar!\x1a\7", archive_read_support_format_rar, layout_of_rar4},
    {0, "MSCF", archive_read_support_format_cab, layout_of_cab},
    {257, "ustar", archive_read_support_format_tar, NULL},
    {0, "0707", archive_read_support_format_cpio, NULL},
    {0, "\x71\xc7", archive_read_support_format_cpio, NULL},
    {0, "\xc7\x71", archive_read_support_format_cpio, NULL},
    {0, "!<arch>\n", archive_read_support_format_ar, NULL},
    {2, "-lh", archive_read_support_format_lha, NULL},
    {32769, "CD001", archive_read_support_format_iso9660, layout_of_iso},
};

static struct archive *new_reader(void)
{
    struct archive *archive = archive_read_new();

    if (!archive)
        abort();
    return archive;
}

static void note_failure(struct container *container, struct archive *archive)
{
    const char *cause = archive_error_string(archive) ? archive_error_string(archive) : "it ends too soon";

    /* If no format took the file, libarchive would follow a pointer past the end of its table of them. */
    if ((archive_format(archive) && archive_read_has_encrypted_entries(archive) > 0) ||
        strcasestr(cause, "encrypt"))
        container_fail(container, READ_LOCKED, "no password opens it");
    else if (strcasestr(cause, "support") || strcasestr(cause, "codec"))
        container_fail(container, READ_DAMAGED, "it is packed in a way that cannot be opened here (%s)",
                       cause);
    else
        container_fail(container, READ_DAMAGED, "it is damaged (%s)", cause);
}

/* Stops soon after `limit`. Returns false if it failed. */
static bool read_content(struct archive *archive, size_t limit, struct spool *content)
{
    char block[65536];
    ssize_t count = 0;

    while (content->length <= limit && (count = archive_read_data(archive, block, sizeof block)) > 0)
        spool_add(content, block, (size_t)count);
    return count >= 0;
}

size_t container_decode(struct container *container, int filter, struct cursor file, struct cursor *plain)
{
    struct archive *archive = new_reader();
    struct archive_entry *entry;

    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    /* Appending undoes one layer and no more, but crashes libarchive for this filter. */
    filter == ARCHIVE_FILTER_COMPRESS ? archive_read_support_filter_compress(archive)
                                      : archive_read_append_filter(archive, filter);

    int result = archive_read_open_memory(archive, file.data, file.left);

    result = result == ARCHIVE_OK ? archive_read_next_header(archive, &entry) : result;

    bool whole = (result == ARCHIVE_EOF && file.left <= EMPTY_STREAM_BYTES) ||
                 (result == ARCHIVE_OK &&
                  read_content(archive, container->room_bytes + HEADER_ROOM, container->spool));
    size_t used = whole ? (size_t)archive_filter_bytes(archive, -1) : file.left;

    if (!whole)
        note_failure(container, archive);
    archive_read_free(archive);
    *plain = spool_map(container->spool);
    return used;
}

/* What could be read of a damaged member is kept, since it may still run. */
static void read_member(struct container *container, struct archive *archive, struct archive_entry *entry,
                        const char *path)
{
    uint64_t size = (uint64_t)archive_entry_size(entry);

    if (!container_check_size(container, path, size))
        return;

    bool whole = read_content(archive, container->room_bytes, container->spool);
    struct cursor content = spool_map(container->spool);

    if (!whole)
        note_failure(container, archive);
    else if (content.left < size)
        container_fail(container, READ_DAMAGED, "its member %.200s cannot be read to its end", path);
    if ((whole && content.left >= size) ||
        (content.left && !archive_entry_is_encrypted(entry) && container->reading != READ_LOCKED))
        container_add_mapped(container, path, content);
    else
        unmap_file(content);
}

/* Whatever has content is read as a file, since another program may unpack it as one. */
static void read_entry(struct container *container, struct archive *archive, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry)        ? archive_entry_pathname(entry)
                       : archive_entry_pathname_utf8(entry) ? archive_entry_pathname_utf8(entry)
                                                            : "";
    bool is_zip = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
    bool has_content = archive_entry_size(entry) > 0;
    mode_t type = archive_entry_filetype(entry);

    if (!container_check_path(container, path))
        return;
    if (archive_entry_symlink(entry) && *archive_entry_symlink(entry))
        container_add_link(container, path, archive_entry_symlink(entry));
    else if (archive_entry_hardlink(entry) && !has_content)
        container_add_hard_link(container, path, archive_entry_hardlink(entry));
    else if (type == AE_IFREG || (has_content && (is_zip || type != AE_IFDIR)))
        read_member(container, archive, entry, path);
    else if (type != AE_IFDIR)
        container->special_files++;
}

/* Returns how many of the bytes it took, which is 0 if it found no entry. */
static size_t read_entries(struct container *container, int (*support)(struct archive *), struct cursor file,
                           bool is_sure)
{
    struct archive *archive = new_reader();
    struct archive_entry *entry;
    size_t count = 0;

    support(archive);
    for (char *const *password = container->passwords; *password; password++)
        archive_read_add_passphrase(archive, *password);

    int result = archive_read_open_memory(archive, file.data, file.left);

    while (result >= ARCHIVE_WARN && result != ARCHIVE_EOF && container->reading != READ_REFUSED) {
        result = archive_read_next_header(archive, &entry);
        count += result == ARCHIVE_OK || result == ARCHIVE_WARN;
        if (result == ARCHIVE_OK || result == ARCHIVE_WARN)
            read_entry(container, archive, entry);
        else if (result == ARCHIVE_RETRY)
            break;
    }
    if (result != ARCHIVE_EOF && (is_sure || count))
        note_failure(container, archive);

    size_t used = result == ARCHIVE_EOF ? (size_t)archive_filter_bytes(archive, 0) : file.left;

    archive_read_free(archive);
    return count || is_sure ? used : 0;
}

/* Returns false if the bytes are no archive. The oldest tars have no signature. */
static bool read_archive(struct container *container, struct cursor file)
{
    const struct format *format = formats;

    while (format < formats + COUNT_OF(formats) &&
           !cursor_starts_with(cursor_from(file, format->offset), format->signature))
        format++;

    bool is_known = format < formats + COUNT_OF(formats);

    if (is_known && format->layout) {
        container->archive = format->layout(container, file);
        read_entries(container, format->support, container->archive, true);
        return true;
    }

    size_t used =
        read_entries(container, is_known ? format->support : archive_read_support_format_tar, file, is_known);

    if (used)
        container_add_leftover(container, file, used, file.left);
    return used || is_known;
}

/* A compressed file's one member is named as the file is, without its suffix. */
static void read_compressed(struct container *container, int filter)
{
    const char *name = basename(container->name), *dot = strrchr(name, '.');
    char *path = xasprintf("%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
    size_t room = container->room_bytes + HEADER_ROOM;
    size_t used = container_decode(container, filter, container->file, &container->decompressed);
    struct cursor plain = container->decompressed;

    if ((cursor_starts_with(plain, "!<arch>\ndebian-binary") || !read_archive(container, plain)) &&
        (plain.left || container->reading == READ_WHOLE))
        container_add(container, path, plain.data, plain.left);
    if (plain.left > room)
        container_check_size(container, path, plain.left);
    container_add_leftover(container, container->file, used, container->file.left);
    free(path);
}

/* An LHA archive may start with any two bytes, and a zip with anything at all. */
void container_read_archive(struct container *container)
{
    struct cursor file = container->file;
    const struct filter *filter = filters;

    while (filter < filters + COUNT_OF(filters) && !cursor_starts_with(file, filter->signature))
        filter++;
    if (filter < filters + COUNT_OF(filters) && !cursor_starts_with(cursor_from(file, 2), "-lh")) {
        read_compressed(container, filter->code);
    } else if (!read_archive(container, file)) {
        container->archive = layout_of_zip(container, file);
        read_entries(container, archive_read_support_format_zip, container->archive, true);
    }
    if (container->reading == READ_DAMAGED && recognise_part_name(container->name))
        container_note_split(container);
}
