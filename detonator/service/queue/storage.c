#include "detonator/service/queue/storage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/stored/digest.h"
#include "detonator/service/trees.h"

#define SAMPLES "samples"
#define TASKS "tasks"
#define SCRATCH "scratch"

bool storage_prepare(const char *home, struct error *error)
{
    bool ok = true;

    for (const char *const *name = (const char *[]){SAMPLES, TASKS, SCRATCH, NULL}; ok && *name; name++) {
        char *path = xasprintf("%s/%s", home, *name);

        ok = make_folders(path, error);
        free(path);
    }
    return ok;
}

char *storage_sample(const char *home, const char *sha256)
{
    return xasprintf("%s/" SAMPLES "/%s", home, sha256);
}

char *storage_task(const char *home, int64_t id)
{
    return xasprintf("%s/" TASKS "/%ld", home, id);
}

char *storage_failures(const char *home, int64_t id)
{
    return xasprintf("%s/" STORAGE_FAILURES "/%ld", home, id);
}

char *storage_scratch(const char *home)
{
    return xasprintf("%s/" SCRATCH, home);
}

char *storage_attempt(const char *home, json_object *task)
{
    return xasprintf("%s/" SCRATCH "/task-%ld.%ld", home, json_int(task, "id"), json_int(task, "attempts"));
}

int64_t storage_last_task(const char *home)
{
    char *path = xasprintf("%s/" TASKS, home);
    DIR *folder = opendir(path);
    int64_t last = 0;

    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int64_t number = strtoll(entry->d_name, NULL, 10);

        last = number > last ? number : last;
    }
    if (folder)
        closedir(folder);
    free(path);
    return last;
}

bool staging_begin(struct staging *staging, const char *home, struct error *error)
{
    *staging = (struct staging){.path = xasprintf("%s/" SCRATCH "/upload-XXXXXX", home)};
    staging->fd = mkostemp(staging->path, O_CLOEXEC);
    return staging->fd >= 0 || error_system(error, "cannot store the file");
}

bool staging_add(struct staging *staging, const void *bytes, size_t length, struct error *error)
{
    staging->size += (int64_t)length;
    return write_all(staging->fd, bytes, length) || error_system(error, "cannot store the file");
}

json_object *staging_finish(struct staging *staging, struct error *error)
{
    struct digest digest;

    if ((fsync(staging->fd) < 0 && !error_system(error, "cannot store the file")) ||
        !digest_of_fd(staging->fd, &digest, error))
        return NULL;

    json_object *file = json_object_new_object();

    json_put_text(file, "staged", staging->path);
    json_put_text(file, "sha256", digest.hex);
    json_put_int(file, "size", staging->size);
    close_fd(&staging->fd);
    free(staging->path);
    staging->path = NULL;
    return file;
}

void staging_abandon(struct staging *staging)
{
    if (!staging->path)
        return;
    if (staging->fd >= 0)
        unlink(staging->path);
    close_fd(&staging->fd);
    free(staging->path);
    staging->path = NULL;
}

/* The folder is synced even if the file was there, since whoever put it there may have died before that. */
bool storage_keep(const char *home, const char *sha256, const char *staged, struct error *error)
{
    char *path = storage_sample(home, sha256);
    bool ok = access(path, F_OK) == 0 ||
              (*staged ? rename(staged, path) == 0 || error_system(error, "cannot store the file")
                       : error_refuse(error, "the file %.12s is no longer stored; submit it again", sha256));

    ok = ok && tree_sync_name(path, error);
    free(path);
    return ok;
}

void storage_remove_sample(const char *home, const char *sha256)
{
    char *path = storage_sample(home, sha256);

    unlink(path);
    free(path);
}

void storage_remove_failures(const char *home, int64_t id)
{
    char *path = storage_failures(home, id);
    struct error ignored;

    remove_tree(path, &ignored);
    free(path);
}

/* It is moved away first, so that nothing finds a part of it. */
bool storage_remove_task(const char *home, int64_t id, struct error *error)
{
    char *path = storage_task(home, id),
         *gone = xasprintf("%s/" SCRATCH "/gone-%.16s", home, digest_random().hex);
    bool ok = remove_tree(rename(path, gone) == 0 ? gone : path, error);

    free(gone);
    free(path);
    return ok;
}
