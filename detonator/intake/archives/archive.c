/* Containers that libarchive reads. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "detonator/intake/archives/container.h"

/* Named one by one, since libarchive's whole list has formats that open other files or start programs. */
static struct archive *open_archive(const struct container *container, bool only_decompress)
{
    static int (*const always[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_raw};
    static int (*const formats[])(struct archive *) = {
        archive_read_support_format_zip,     archive_read_support_format_7zip,
        archive_read_support_format_rar,     archive_read_support_format_rar5,
        archive_read_support_format_iso9660, archive_read_support_format_cab,
        archive_read_support_format_tar,     archive_read_support_format_cpio};
    struct archive *archive = archive_read_new();

    if (!archive)
        abort();
    for (size_t i = 0; i < COUNT_OF(always); i++)
        always[i](archive);
    for (size_t i = 0; !only_decompress && i < COUNT_OF(formats); i++)
        formats[i](archive);
    for (char *const *password = container->passwords; *password; password++)
        archive_read_add_passphrase(archive, *password);
    archive_read_open_memory(archive, container->file.data, container->file.left);
    return archive;
}

static void note_failure(struct container *container, struct archive *archive)
{
    const char *cause = archive_error_string(archive) ? archive_error_string(archive) : "it ends too soon";

    /* If no format took the file, libarchive would follow a pointer past the end of its table of them. */
    if ((archive_format(archive) && archive_read_has_encrypted_entries(archive) > 0) ||
        strcasestr(cause, "encrypt"))
        container_fail(container, READ_LOCKED, "%s",
                       memcmp(container->file.data, "Rar!", 4) == 0
                           ? "it is an encrypted RAR archive, which cannot be opened here"
                           : "no password opens it");
    else
        container_fail(container, READ_DAMAGED, "it is damaged (%s)", cause);
}

/* A compressed file's one member is named as the file is, without its suffix. */
static char *path_of(const struct container *container, struct archive *archive, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry), *name = basename(container->name),
               *dot = strrchr(name, '.');

    if (archive_format(archive) == ARCHIVE_FORMAT_RAW)
        return xasprintf("%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
    path = path ? path : archive_entry_pathname_utf8(entry);
    return xstrdup(path ? path : "");
}

/* What could be read of a damaged member is kept, since it may still run. */
static void read_member(struct container *container, struct archive *archive, struct archive_entry *entry,
                        const char *path)
{
    struct buffer content = {0};
    char block[65536];
    ssize_t count = 0;
    bool fits = container_check_size(container, path, (uint64_t)archive_entry_size(entry));

    while (fits && (count = archive_read_data(archive, block, sizeof block)) > 0) {
        buffer_add(&content, block, (size_t)count);
        fits = container_check_size(container, path, content.length);
    }
    if (count < 0)
        note_failure(container, archive);
    if (fits && (count == 0 || (content.length && !archive_entry_is_encrypted(entry))))
        container_add(container, path, content.data, content.length);
    buffer_free(&content);
}

/* Returns whether it was compressed and seemed to have no entries. */
static bool read_members(struct container *container, bool only_decompress)
{
    struct archive *archive = open_archive(container, only_decompress);
    struct archive_entry *entry;
    int result = ARCHIVE_EOF;

    while (container->reading != READ_REFUSED &&
           ((result = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || result == ARCHIVE_WARN)) {
        char *path = path_of(container, archive, entry);

        if (archive_format(archive) == ARCHIVE_FORMAT_RAW && archive_filter_count(archive) < 2)
            container_fail(container, READ_DAMAGED, "it is damaged (its format is not recognised)");
        else if (!container_check_path(container, path) || archive_entry_filetype(entry) == AE_IFDIR)
            archive_read_data_skip(archive);
        else if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
            container->special_files++;
        else
            read_member(container, archive, entry, path);
        free(path);
    }
    if (result != ARCHIVE_EOF)
        note_failure(container, archive);

    bool hollow =
        result == ARCHIVE_EOF && archive_filter_count(archive) > 1 && archive_file_count(archive) == 0;

    archive_read_free(archive);
    return hollow;
}

/* Anything that starts with zeros looks like an empty tar. */
void container_read_archive(struct container *container)
{
    if (read_members(container, false))
        read_members(container, true);
}
