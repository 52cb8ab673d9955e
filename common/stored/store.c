#include "common/stored/store.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/stored/digest.h"

#define STAMPS "stamps.json" /* only a cache: without it, the files are hashed again */

static void put_stamp(json_object *stamps, const char *name, const struct stat *status)
{
    char *stamp = xasprintf("%lu %ld.%09ld", status->st_ino, status->st_ctim.tv_sec, status->st_ctim.tv_nsec);

    json_set_text(stamps, name, stamp);
    free(stamp);
}

static bool open_file(struct stored *stored, int folder, const char *name, struct stat *status,
                      struct error *error)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);

    assert(stored->count < STORE_MAX_FILES);
    if (fd >= 0)
        stored->fds[stored->count++] = fd;
    return (fd >= 0 && fstat(fd, status) == 0) || error_system(error, "its file \"%s\" cannot be read", name);
}

/* A snapshot's memory is mostly holes, which would take many seconds to hash. */
static bool hash(int fd, const char *name, struct digest *digest, struct error *error)
{
    return (strcmp(name, STORE_SPARSE_FILE) == 0 ? digest_of_pages : digest_of_fd)(fd, digest, error);
}

static bool check_file(struct stored *stored, int folder, const char *name, json_object *known,
                       json_object *stamps, struct error *error)
{
    json_object *entry = json_member(json_member(stored->manifest, "files"), name);
    struct stat status = {0};
    struct digest digest;

    if (!open_file(stored, folder, name, &status, error))
        return false;
    if (status.st_size != json_int(entry, "size"))
        return error_set(error, "its file \"%s\" has the wrong size", name);
    put_stamp(stamps, name, &status);
    if (json_text_is(known, name, json_text(stamps, name)))
        return true;
    return hash(stored->fds[stored->count - 1], name, &digest, error) &&
           (json_text_is(entry, "sha256", digest.hex) ||
            error_set(error, "its file \"%s\" was changed", name));
}

static bool check_files(const struct store_item *item, int folder, enum store_check check,
                        struct stored *stored, struct error *error)
{
    struct error ignored;
    json_object *known = check == STORE_QUICK ? json_read(folder, STAMPS, &ignored) : NULL;
    json_object *stamps = json_object_new_object();
    bool ok = true;

    for (size_t i = 0; ok && item->files[i]; i++)
        ok = check_file(stored, folder, item->files[i], known, stamps, error);
    if (!ok)
        unlinkat(folder, STAMPS, 0);
    else if (!json_object_equal(known, stamps))
        json_write(folder, STAMPS, stamps, &ignored);
    json_object_put(stamps);
    json_object_put(known);
    return ok;
}

bool store_check_format(json_object *manifest, struct error *error)
{
    int64_t format = json_int(manifest, "format");

    return (format >= STORE_FORMAT && format <= STORE_FORMAT_LAYERED) ||
           error_set(error, "it has format %ld, and this version reads up to %d", format,
                     STORE_FORMAT_LAYERED);
}

static bool check_manifest(const struct store_item *item, json_object *manifest, struct error *error)
{
    return store_check_format(manifest, error) &&
           (!item->key || json_text_is(manifest, "key", item->key) || error_set(error, "it is out of date"));
}

bool store_open(const struct store_item *item, enum store_check check, struct stored *stored,
                struct error *error)
{
    int folder = open(item->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return errno == ENOENT ? error_set(error, "it has not been built")
                               : error_system(error, "%s cannot be opened", item->path);
    stored->manifest = json_read(folder, STORE_MANIFEST, error);

    bool ok = stored->manifest && check_manifest(item, stored->manifest, error) &&
              check_files(item, folder, check, stored, error);

    if (!ok)
        stored_close(stored);
    close(folder);
    return ok;
}

void stored_close(struct stored *stored)
{
    while (stored->count)
        close(stored->fds[--stored->count]);
    json_object_put(stored->manifest);
    stored->manifest = NULL;
}

static bool seal_file(struct stored *stored, int folder, const char *name, json_object *stamps,
                      struct error *error)
{
    struct stat status = {0};
    struct digest digest;

    if (fchmodat(folder, name, 0444, 0) < 0)
        return error_system(error, "cannot protect \"%s\"", name);
    if (!open_file(stored, folder, name, &status, error))
        return false;

    int fd = stored->fds[stored->count - 1];

    if (!hash(fd, name, &digest, error))
        return false;
    /* Otherwise a power cut could leave a stamp that vouches for data which never reached the disk. */
    if (fsync(fd) < 0)
        return error_system(error, "cannot write \"%s\" to the disk", name);

    json_object *entry = json_set_object(json_member(stored->manifest, "files"), name);

    json_set_int(entry, "size", status.st_size);
    json_set_text(entry, "sha256", digest.hex);
    put_stamp(stamps, name, &status);
    return true;
}

static bool seal(const struct store_item *item, const char *path, struct stored *stored, struct error *error)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    json_object *stamps = json_object_new_object();
    bool ok = folder >= 0 || error_system(error, "cannot open %s", path);

    for (size_t i = 0; ok && item->files[i]; i++)
        ok = seal_file(stored, folder, item->files[i], stamps, error);
    json_set_text(stored->manifest, "digest",
                  digest_of_text(json_compact(json_member(stored->manifest, "files"))).hex);
    ok = ok && json_write(folder, STAMPS, stamps, error) &&
         json_write(folder, STORE_MANIFEST, stored->manifest, error);
    json_object_put(stamps);
    close_fd(&folder);
    return ok;
}

/* Where the file system can swap two names, the item is never absent. */
static bool publish(const char *staging, const char *path, struct error *error)
{
    return renameat2(AT_FDCWD, staging, AT_FDCWD, path, RENAME_EXCHANGE) == 0 ||
           (remove_tree(path, error) &&
            (rename(staging, path) == 0 || error_system(error, "cannot publish %s", path)));
}

static bool build(const struct store_item *item, const struct store_builder *builder, const char *why,
                  struct stored *stored, struct error *error)
{
    char *staging = xasprintf("%s.building", item->path);
    struct error ignored;

    stored->manifest = json_object_new_object();
    json_set_int(stored->manifest, "format", STORE_FORMAT);
    json_set_text(stored->manifest, "key", item->key);
    json_set(stored->manifest, "digest", NULL);
    json_set_object(stored->manifest, "files");

    bool ok = remove_tree(staging, error) && make_folders(staging, error) &&
              builder->build(builder->context, staging, stored->manifest, why, error) &&
              seal(item, staging, stored, error) && publish(staging, item->path, error);

    if (!ok)
        stored_close(stored);
    else if (builder->keep_old_as)
        rename(staging, builder->keep_old_as);
    remove_tree(staging, &ignored);
    free(staging);
    return ok;
}

static int take_lock(const char *item_path, const struct progress *progress, struct error *error)
{
    char *path = xasprintf("%s.lock", item_path), *parent = xstrdup(item_path);
    int fd = -1;

    if (make_folders(dirname(parent), error)) {
        fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0) {
            progress_say(progress, "waiting for another process to build %s", item_path);
            if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
                close_fd(&fd);
        }
        if (fd < 0)
            error_system(error, "cannot lock %s", path);
    }
    free(parent);
    free(path);
    return fd;
}

bool store_obtain(const struct store_item *item, const struct store_builder *builder, struct stored *stored,
                  struct error *error)
{
    struct error why = {.message = "a new one was asked for"};

    if (!builder->always && store_open(item, STORE_QUICK, stored, &why))
        return true;

    int lock = take_lock(item->path, builder->progress, error);
    bool ok = lock >= 0 && ((!builder->always && store_open(item, STORE_QUICK, stored, &why)) ||
                            build(item, builder, why.message, stored, error));

    close_fd(&lock);
    return ok;
}
