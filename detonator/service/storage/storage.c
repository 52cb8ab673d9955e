/* The places in the state folder that both kinds of storage use. */
#include "detonator/service/storage/storage.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/memory.h"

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
