/* A backup is first made as a state folder, of hard links, and a restore first unpacks one. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/memory.h"
#include "common/text.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/storage/trees.h"
#include "detonator/service/transfer/transfer.h"

#define BACKUP_FORMAT 1
#define RECORD "backup.json"
#define STATE "state"

/* What a state folder has besides its queue, and that cannot be made again. */
static const char *const belongings[] = {"detonator.conf", "well-known.txt", "authority", "runs"};

static bool copy_file(const char *from, const char *to, struct error *error)
{
    int fd = open(from, O_RDONLY | O_CLOEXEC);
    struct cursor bytes = {0};
    bool ok = (fd >= 0 || error_system(error, "cannot read %s", from)) && map_file(fd, &bytes, error) &&
              write_file(AT_FDCWD, to, bytes.data, bytes.left, error);

    unmap_file(bytes);
    close_fd(&fd);
    return ok;
}

/* An authority is one whole, so one that is there already gains nothing. */
static bool copy_belongings(const char *from, const char *to, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(belongings); i++) {
        char *source = xasprintf("%s/%s", from, belongings[i]),
             *target = xasprintf("%s/%s", to, belongings[i]);
        struct strings paths = {0};

        if (access(source, F_OK) == 0 && (access(target, F_OK) < 0 || strcmp(belongings[i], "runs") == 0))
            ok = list_files(source, &paths, error);
        for (size_t j = 0; ok && j < paths.count; j++) {
            char *copy = xasprintf("%s%s", target, paths.items[j] + strlen(source));

            ok = tree_make_place(copy, error) &&
                 (linkat(AT_FDCWD, paths.items[j], AT_FDCWD, copy, AT_SYMLINK_FOLLOW) == 0 ||
                  errno == EEXIST || errno == ENOENT || copy_file(paths.items[j], copy, error));
            free(copy);
        }
        strings_free(&paths);
        free(target);
        free(source);
    }
    return ok;
}

static bool archive_failed(struct archive *archive, struct error *error)
{
    const char *cause = archive_error_string(archive);

    return error_set(error, "%s%s%s", cause ? cause : "it is cut short",
                     archive_errno(archive) == ENOSPC ? ": " : "",
                     archive_errno(archive) == ENOSPC ? strerror(ENOSPC) : "");
}

static bool add_member(struct archive *archive, const char *name, struct cursor bytes, struct error *error)
{
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, S_IFREG | 0600);
    archive_entry_set_size(entry, (int64_t)bytes.left);
    archive_entry_set_mtime(entry, date_now() / SECOND, 0);

    bool ok = archive_write_header(archive, entry) >= ARCHIVE_WARN;

    for (ssize_t count; ok && bytes.left; cursor_take(&bytes, (size_t)count))
        ok = (count = archive_write_data(archive, bytes.data, cursor_first(bytes, MIB).left)) > 0;
    archive_entry_free(entry);
    return ok || archive_failed(archive, error);
}

/* Also extends the listing, as digest_of_path would make it. A run in progress may grow after that. */
static bool add_file(struct archive *archive, const char *path, const char *below, struct buffer *listing,
                     struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *name = xasprintf(STATE "%s", below);
    struct cursor bytes = {0};
    bool ok = (fd >= 0 || error_system(error, "cannot read %s", path)) && map_file(fd, &bytes, error) &&
              add_member(archive, name, bytes, error);

    buffer_printf(listing, "%s %s\n", digest_with("SHA256", bytes.data, bytes.left).hex, below);
    unmap_file(bytes);
    close_fd(&fd);
    free(name);
    return ok;
}

static bool pack(const char *folder, int fd, int64_t tasks, struct error *error)
{
    struct archive *archive = archive_write_new();
    json_object *record = json_object_new_object();
    struct strings paths = {0};
    struct buffer listing = {0}, text = {0};
    bool ok = list_files(folder, &paths, error) && ((archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                                                     archive_write_add_filter_zstd(archive) == ARCHIVE_OK &&
                                                     archive_write_open_fd(archive, fd) == ARCHIVE_OK) ||
                                                    archive_failed(archive, error));

    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_file(archive, paths.items[i], paths.items[i] + strlen(folder), &listing, error);
    json_set_int(record, "format", BACKUP_FORMAT);
    json_set_text(record, "version", DETONATOR_VERSION);
    json_set_date(record, "date", date_now());
    json_set_int(record, "tasks", tasks);
    json_set_text(record, "digest", digest_of_text(buffer_text(&listing)).hex);
    json_add_pretty(&text, record);
    ok = ok && add_member(archive, RECORD, buffer_cursor(&text), error) &&
         (archive_write_close(archive) == ARCHIVE_OK || archive_failed(archive, error));
    archive_write_free(archive);
    buffer_free(&text);
    buffer_free(&listing);
    strings_free(&paths);
    json_object_put(record);
    return ok;
}

static bool gather(struct transfer *transfer, const char *folder, struct error *error)
{
    struct site site = site_local(folder);
    bool ok = (transfer->to = queue_open(&site, error)) && transfer_run(transfer, error) &&
              copy_belongings(queue_storage(transfer->from)->home, folder, error);

    queue_close(transfer->to);
    transfer->to = NULL;
    return ok;
}

bool backup_write(struct transfer *transfer, const char *path, struct error *error)
{
    char *folder = storage_scratch_name(queue_storage(transfer->from)->home, "backup"),
         *partial = xasprintf("%s.XXXXXX", path);
    struct stat status;
    struct error ignored;
    int fd = lstat(path, &status) == 0 && !S_ISREG(status.st_mode) ? (errno = EEXIST, -1)
                                                                   : mkostemp(partial, O_CLOEXEC);
    bool ok = fd >= 0 || error_system(error, "cannot write %s", path);

    error->code = !ok ? ERROR_REFUSED : ERROR_FAILED;
    ok = ok && gather(transfer, folder, error) &&
         (pack(folder, fd, transfer->copied, error) || error_prefix(error, "cannot write %s", path)) &&
         ((fsync(fd) == 0 && rename(partial, path) == 0) || error_system(error, "cannot write %s", path)) &&
         tree_sync_name(path, error);
    if (!ok && fd >= 0)
        unlink(partial);
    close_fd(&fd);
    remove_tree(folder, &ignored);
    free(partial);
    free(folder);
    return ok;
}

/* Only plain files are made, so no name can lead through a link. */
static bool unpack_member(struct archive *archive, struct archive_entry *entry, const char *folder,
                          struct error *error)
{
    const char *name = archive_entry_pathname(entry);

    if (archive_entry_filetype(entry) == AE_IFDIR)
        return true;
    if (!name || archive_entry_filetype(entry) != AE_IFREG || !text_fits_any(name, RECORD " " STATE "/*") ||
        strstr(name, "/../"))
        return error_refuse(error, "it is not a backup of Detonator's");

    char *path = xasprintf("%s/%s", folder, name);
    int fd = tree_make_place(path, error) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    bool ok = fd >= 0 ? archive_read_data_into_fd(archive, fd) == ARCHIVE_OK || archive_failed(archive, error)
                      : error_system(error, "cannot write %s", path);

    close_fd(&fd);
    free(path);
    return ok;
}

static bool unpack(const char *path, const char *folder, struct error *error)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;

    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);

    bool ok = access(path, R_OK) == 0 || error_refuse(error, "%s", strerror(errno));

    ok = ok && (archive_read_open_filename(archive, path, MIB) == ARCHIVE_OK ||
                error_refuse(error, "it is not a backup of Detonator's"));
    for (int result; ok && (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;)
        ok = result >= ARCHIVE_WARN ? unpack_member(archive, entry, folder, error)
                                    : archive_failed(archive, error);
    if (!ok && error->code != ERROR_REFUSED && !error->cause && archive_errno(archive) != ENOSPC) {
        error_prefix(error, "it is damaged");
        error->code = ERROR_REFUSED;
    }
    archive_read_free(archive);
    return ok;
}

static bool check(const char *folder, const char *state, struct error *error)
{
    char *path = xasprintf("%s/" RECORD, folder);
    json_object *record = json_read(AT_FDCWD, path, error);
    struct digest digest;
    bool ok = (record || error_refuse(error, "it is cut short, or not a backup of Detonator's")) &&
              (json_int(record, "format") == BACKUP_FORMAT ||
               error_refuse(error, "it has format %ld, and this version reads format %d",
                            json_int(record, "format"), BACKUP_FORMAT)) &&
              digest_of_path(state, &digest, error) &&
              (json_text_is(record, "digest", digest.hex) ||
               error_refuse(error, "it is damaged: its files do not have their digest"));

    json_object_put(record);
    free(path);
    return ok;
}

bool backup_restore(struct transfer *transfer, const char *path, struct error *error)
{
    const char *home = queue_storage(transfer->to)->home;
    char *folder = storage_scratch_name(home, "restore"), *state = xasprintf("%s/" STATE, folder);
    struct site site = site_local(state);
    struct error ignored;
    bool ok = unpack(path, folder, error) && check(folder, state, error) &&
              (transfer->from = queue_open(&site, error)) && transfer_run(transfer, error) &&
              copy_belongings(state, home, error);

    queue_close(transfer->from);
    transfer->from = NULL;
    remove_tree(folder, &ignored);
    free(state);
    free(folder);
    return ok || error_prefix(error, "cannot restore %s", path);
}
