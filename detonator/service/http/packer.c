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

void packing_add(struct packing_list *list, const char *name, const char *path)
{
    strings_add(&list->names, "%s", name);
    strings_add(&list->paths, "%s", path);
}

void packing_add_folder(struct packing_list *list, const char *prefix, const char *folder)
{
    size_t first = list->paths.count;
    struct error ignored;

    list_files(folder, &list->paths, &ignored);
    for (size_t i = first; i < list->paths.count; i++)
        strings_add(&list->names, "%s%s", prefix, list->paths.items[i] + strlen(folder) + 1);
}

static la_ssize_t collect(struct archive *archive, void *context, const void *bytes, size_t length)
{
    (void)archive;
    buffer_add(context, bytes, length);
    return (la_ssize_t)length;
}

static bool begin_entry(struct packer *packer)
{
    const char *path = packer->list.paths.items[packer->next];
    struct error ignored;
    struct stat status;

    packer->fd = *path ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW)
                       : memory_file(packer->list.text.data, packer->list.text.length, &ignored);
    if (packer->fd < 0 || fstat(packer->fd, &status) < 0)
        return false;

    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, packer->list.names.items[packer->next++]);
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
        packer->closed = packer->next == packer->list.paths.count;
        return packer->closed ? archive_write_close(packer->archive) == ARCHIVE_OK : begin_entry(packer);
    }

    ssize_t count = read(packer->fd, block, sizeof block);

    if (count == 0)
        close_fd(&packer->fd);
    return count == 0 || (count > 0 && archive_write_data(packer->archive, block, (size_t)count) >= 0);
}

static ssize_t give(void *context, uint64_t position, char *bytes, size_t room)
{
    struct packer *packer = context;

    (void)position;
    while (!packer->made.length && !packer->closed)
        if (!advance(packer))
            return MHD_CONTENT_READER_END_WITH_ERROR;

    size_t length = packer->made.length < room ? packer->made.length : room;

    if (!length)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(bytes, packer->made.data, length);
    buffer_drop(&packer->made, length);
    return (ssize_t)length;
}

static void release(void *context)
{
    struct packer *packer = context;

    archive_write_free(packer->archive);
    close_fd(&packer->fd);
    buffer_free(&packer->made);
    buffer_free(&packer->list.text);
    strings_free(&packer->list.paths);
    strings_free(&packer->list.names);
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
           archive_write_set_options(archive, "zip:encryption=zipcrypt") == ARCHIVE_OK &&
           archive_write_set_passphrase(archive, ZIP_PASSWORD) == ARCHIVE_OK;
}

bool reply_archive(struct exchange *exchange, enum packing packing, struct packing_list *list,
                   struct error *error)
{
    struct packer *packer = xcalloc(1, sizeof *packer);

    *packer = (struct packer){.archive = archive_write_new(), .list = *list, .fd = -1};
    if (!choose_format(packer->archive, packing) ||
        archive_write_set_bytes_in_last_block(packer->archive, 1) != ARCHIVE_OK ||
        archive_write_open(packer->archive, &packer->made, NULL, collect, NULL) != ARCHIVE_OK ||
        !(exchange->response =
              MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, give, packer, release))) {
        release(packer);
        return error_set(error, "cannot make an archive");
    }
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE,
                 packing == PACKING_TAR_BZ2 ? "application/x-bzip2" : "application/zip");
    return true;
}
