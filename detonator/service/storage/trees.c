#include "detonator/service/storage/trees.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"

#define BLOCK_BYTES 512

typedef bool visitor(const FTSENT *entry, void *context, struct error *error);

/* Visits each file, and each folder before what it holds. */
static bool walk(const char *path, visitor *visit, void *context, struct error *error)
{
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool ok = true;

    if (!tree)
        return error_system(error, "cannot read %s", path);
    for (FTSENT *entry; ok && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            ok = visit(entry, context, error);
        else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            ok = error_set(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(tree);
    return ok;
}

/* Some network file systems cannot sync a folder, and say EINVAL. */
bool tree_sync_one(int folder, const char *name, struct error *error)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    bool ok =
        (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) || error_system(error, "cannot write %s", name);

    close_fd(&fd);
    return ok;
}

bool tree_sync_name(const char *path, struct error *error)
{
    char *folder = path_beside(path, ".");
    bool ok = tree_sync_one(AT_FDCWD, folder, error);

    free(folder);
    return ok;
}

static bool sync_entry(const FTSENT *entry, void *context, struct error *error)
{
    (void)context;
    return tree_sync_one(AT_FDCWD, entry->fts_path, error);
}

bool tree_sync(const char *path, struct error *error)
{
    return walk(path, sync_entry, NULL, error);
}

static bool add_size(const FTSENT *entry, void *context, struct error *error)
{
    (void)error;
    *(int64_t *)context += entry->fts_statp->st_blocks * BLOCK_BYTES;
    return true;
}

int64_t tree_size(const char *path)
{
    int64_t bytes = 0;
    struct error ignored;

    walk(path, add_size, &bytes, &ignored);
    return bytes;
}

static bool link_entry(const FTSENT *entry, void *context, struct error *error)
{
    const char *const *ends = context;
    char *path = xasprintf("%s%s", ends[1], entry->fts_path + strlen(ends[0]));
    bool ok = (entry->fts_info == FTS_D ? mkdir(path, 0700) : link(entry->fts_path, path)) == 0 ||
              error_system(error, "cannot make %s", path);

    free(path);
    return ok;
}

bool tree_link(const char *from, const char *to, struct error *error)
{
    return walk(from, link_entry, (const char *[]){from, to}, error);
}

bool tree_publish(const char *from, const char *to, bool replace, struct error *error)
{
    return tree_sync(from, error) &&
           (renameat2(AT_FDCWD, from, AT_FDCWD, to, replace ? RENAME_EXCHANGE : 0) == 0 ||
            error_system(error, "cannot move the run to %s", to)) &&
           tree_sync_name(to, error);
}

json_object *tree_list(const char *folder, struct error *error)
{
    struct strings paths = {0};
    json_object *files = list_files(folder, &paths, error) ? json_object_new_array() : NULL;
    struct stat status;

    for (size_t i = 0; files && i < paths.count; i++) {
        json_object *file = json_append_object(files);

        json_set_bytes(file, "path", paths.items[i] + strlen(folder) + 1);
        json_set_int(file, "size", stat(paths.items[i], &status) == 0 ? status.st_size : 0);
    }
    strings_free(&paths);
    return files;
}

bool tree_make_place(const char *path, struct error *error)
{
    char *folder = xasprintf("%.*s", (int)(strrchr(path, '/') - path), path);
    bool ok = make_folders(folder, error);

    free(folder);
    return ok;
}
