/* What both kinds of storage share. */
#include "detonator/service/storage/storage.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/memory.h"

struct storage *storage_make(const char *home, const char *name, const char *rules, struct storage kind)
{
    struct storage *storage = xcalloc(1, sizeof *storage);

    *storage = kind;
    storage->home = home;
    storage->name = xstrdup(name);
    storage->rules = xasprintf("%s/%s", home, rules);
    return storage;
}

void storage_close(struct storage *storage)
{
    if (!storage)
        return;
    if (storage->bucket)
        storage->close_bucket(storage->bucket);
    free(storage->rules);
    free(storage->name);
    free(storage);
}

char *storage_task(const char *home, int64_t id)
{
    return xasprintf("%s/tasks/%ld", home, id);
}

char *storage_scratch(const char *home)
{
    return xasprintf("%s/scratch", home);
}

char *storage_scratch_name(const char *home, const char *purpose)
{
    return xasprintf("%s/scratch/%s-%.16s", home, purpose, digest_random().hex);
}

char *storage_attempt(const char *home, json_object *task)
{
    return xasprintf("%s/scratch/task-%ld.%ld", home, json_int(task, "id"), json_int(task, "attempts"));
}

void storage_drop_copies(const char *home, int64_t date)
{
    char *copies = xasprintf("%s/" STORAGE_COPIES, home);
    DIR *folder = opendir(copies);
    struct error ignored;
    struct stat status;

    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char *path = xasprintf("%s/%s", copies, entry->d_name);

        if (*entry->d_name != '.' && lstat(path, &status) == 0 && status.st_mtime < date / SECOND)
            remove_tree(path, &ignored);
        free(path);
    }
    if (folder)
        closedir(folder);
    free(copies);
}
