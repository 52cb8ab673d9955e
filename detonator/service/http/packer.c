#include "detonator/service/http/packer.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES 65536

struct packer {
    struct archive *archive;
    struct packing_list list;
    size_t next;
    int fd; /* of the file that is being packed, or -1 */
    struct buffer made;
    bool closed;
};

struct buffer *packing_add_bytes(struct packing_list *list, const char *name)
{
    list->entries = array_grow(list->entries, list->count, sizeof *list->entries);
    list->entries[list->count].name = xstrdup(name);
    return &list->entries[list->count++].bytes;
}

void packing_add(struct packing_list *list, const char *name, const char *path)
{
    packing_add_bytes(list, name);
    list->entries[list->count - 1].path = xstrdup(path);
}

void packing_add_folder(struct packing_list *list, const char *prefix, const char *folder)
{
    struct strings paths = {0};
    struct error ignored;

    list_files(folder, &paths, &ignored);
    for (size_t i = 0; i < paths.count; i++) {
        char *name = xasprintf("%s%s", prefix, paths.items[i] + strlen(folder) + 1);

        packing_add(list, name, paths.items[i]);
        free(name);
    }
    strings_free(&paths);
}

void packing_free(struct packing_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        buffer_free(&list->entries[i].bytes);
        free(list->entries[i].path);
        free(list->entries[i].name);
    }
    free(list->entries);
    *list = (struct packing_list){0};
}

static la_ssize_t collect(struct archive *archive, void *context, const void *bytes, size_t length)
{
    (void)archive;
    buffer_add(context, bytes, length);
    return (la_ssize_t)length;
}

static bool begin_entry(struct packer *packer)
{
    const struct packed *packed = &packer->list.entries[packer->next++];
    struct error ignored;
    struct stat status;

    packer->fd = packed->path ? open(packed->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW)
                              : memory_file(packed->bytes.data, packed->bytes.length, &ignored);
    if (packer->fd < 0 || fstat(packer->fd, &status) < 0)
        return false;

    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, packed->name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, status.st_size);
    archive_entry_set_mtime(entry, status.st_mtime, 0);

    bool ok = archive_write_header(packer->archive, entry) == ARCHIVE_OK;

    archive_entry_free(entry);
    return ok;
}

static bool advance(struct packer *packer)
{
    char block[BLOCK_BYTES];

    if (packer->fd < 0) {
        packer->closed = packer->next == packer->list.count;
        return packer->closed ? archive_write_close(packer->archive) == ARCHIVE_OK : begin_entry(packer);
    }

    ssize_t count = read(packer->fd, block, sizeof block);

    if (count == 0)
        close_fd(&packer->fd);
    return count == 0 || (count > 0 && archive_write_data(packer->archive, block, (size_t)count) >= 0);
}

static bool give(void *context, struct buffer *bytes)
{
    struct packer *packer = context;

    while (!packer->made.length && !packer->closed)
        if (!advance(packer))
            return false;
    buffer_add(bytes, buffer_text(&packer->made), packer->made.length);
    buffer_clear(&packer->made);
    return true;
}

static void release(void *context)
{
    struct packer *packer = context;

    archive_write_free(packer->archive);
    close_fd(&packer->fd);
    buffer_free(&packer->made);
    packing_free(&packer->list);
    free(packer);
}

/* The password only keeps scanners and double clicks away, so the cipher is the old one that every unzip has.
 */
static bool choose_format(struct archive *archive, enum packing packing)
{
    if (packing == PACKING_TAR_BZ2)
        return archive_write_set_format_pax_restricted(archive) == ARCHIVE_OK &&
               archive_write_add_filter_bzip2(archive) == ARCHIVE_OK;
    return archive_write_set_format_zip(archive) == ARCHIVE_OK &&
           (packing == PACKING_ZIP ||
            (archive_write_set_options(archive, "zip:encryption=zipcrypt") == ARCHIVE_OK &&
             archive_write_set_passphrase(archive, ZIP_PASSWORD) == ARCHIVE_OK));
}

bool reply_archive(struct exchange *exchange, enum packing packing, struct packing_list *list,
                   struct error *error)
{
    struct packer *packer = xcalloc(1, sizeof *packer);

    *packer = (struct packer){.archive = archive_write_new(), .list = *list, .fd = -1};
    *list = (struct packing_list){0};
    if (!choose_format(packer->archive, packing) ||
        archive_write_set_bytes_in_last_block(packer->archive, 1) != ARCHIVE_OK ||
        archive_write_open(packer->archive, &packer->made, NULL, collect, NULL) != ARCHIVE_OK) {
        release(packer);
        return error_set(error, "cannot make an archive");
    }
    return reply_source(exchange, packing == PACKING_TAR_BZ2 ? "application/x-bzip2" : "application/zip",
                        (struct source){give, release, packer, -1});
}
