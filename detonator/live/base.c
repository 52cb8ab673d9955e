#include "detonator/live/base.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "common/stored/digest.h"
#include "common/stored/pages.h"
#include "detonator/live/place.h"
#include "detonator/run/guest.h"
#include "images/image.h"

#define BASES "/" PLACE_FOLDER "/.bases"
#define GRACE_SECONDS 600 /* in which its first checkpoint may still be being written */

char *base_path(const char *home, json_object *checkpoint)
{
    char *both = xasprintf("%s %s", json_text(checkpoint, "snapshot"),
                           json_text(json_member(checkpoint, "image"), "digest"));
    char *path = xasprintf("%s" BASES "/%.32s", home, digest_of_text(both).hex);

    free(both);
    return path;
}

/* A file that has been replaced since it was opened cannot be linked any more. */
static bool keep_file(int fd, int folder, const char *name, struct error *error)
{
    char *link = xasprintf("/proc/self/fd/%d", fd), *part = xasprintf("%s.%d", name, getpid());
    bool ok = faccessat(folder, name, F_OK, 0) == 0 ||
              linkat(AT_FDCWD, link, folder, name, AT_SYMLINK_FOLLOW) == 0 ||
              (pages_copy(fd, folder, part, error) && syncfs(folder) == 0 &&
               (renameat(folder, part, folder, name) == 0 || error_system(error, "cannot keep %s", name)));

    unlinkat(folder, part, 0);
    free(part);
    free(link);
    return ok;
}

bool base_keep(const char *home, json_object *checkpoint, int memory, const struct stored *image,
               struct error *error)
{
    const int fds[] = {memory, image->fds[IMAGE_ROOT], image->fds[IMAGE_KERNEL], image->fds[IMAGE_INITRAMFS]};
    const char *const names[] = {BASE_FILES};
    char *path = base_path(home, checkpoint);
    bool ok = make_folders(path, error);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    for (size_t i = 0; ok && i < COUNT_OF(names); i++)
        ok = keep_file(fds[i], folder, names[i], error);
    close_fd(&folder);
    free(path);
    return ok;
}

bool base_open(const char *home, json_object *checkpoint, struct stored *snapshot, struct stored *image,
               struct error *error)
{
    int *fds[] = {&snapshot->fds[SNAPSHOT_MEMORY], &image->fds[IMAGE_ROOT], &image->fds[IMAGE_KERNEL],
                  &image->fds[IMAGE_INITRAMFS]};
    const char *const names[] = {BASE_FILES};
    char *path = base_path(home, checkpoint);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = true;

    *snapshot = (struct stored){json_object_new_object(), {-1, -1}, SNAPSHOT_STATE + 1};
    *image = (struct stored){
        json_object_get(json_member(checkpoint, "image")), {-1, -1, -1, -1, -1}, IMAGE_INITRAMFS + 1};
    json_set_text(snapshot->manifest, "digest", json_text(checkpoint, "snapshot"));
    for (size_t i = 0; ok && i < COUNT_OF(names); i++)
        ok = (*fds[i] = openat(folder, names[i], O_RDONLY | O_CLOEXEC)) >= 0 ||
             error_system(error, "cannot read %s/%s, which the checkpoint needs", path, names[i]);
    close_fd(&folder);
    free(path);
    return ok;
}

static void find(const char *home, const char *rest, glob_t *found)
{
    char *pattern = xasprintf("%s%s", home, rest);

    glob(pattern, 0, NULL, found);
    free(pattern);
}

/* Taking a link from a file that a snapshot still has would only have that hashed again. */
static bool is_idle(const char *base)
{
    char *memory = xasprintf("%s/memory", base);
    struct stat folder, file = {0};

    stat(memory, &file);
    free(memory);
    return file.st_nlink < 2 && stat(base, &folder) == 0 && folder.st_mtime + GRACE_SECONDS < time(NULL);
}

void base_remove_unused(const char *home)
{
    json_object *needed = json_object_new_array();
    glob_t checkpoints = {0}, bases = {0};
    struct error ignored;
    bool is_known = true;

    find(home, "/" PLACE_FOLDER "/*/" PLACE_CHECKPOINTS "/*/checkpoint.json", &checkpoints);
    for (size_t i = 0; i < checkpoints.gl_pathc; i++) {
        json_object *checkpoint = place_read(AT_FDCWD, checkpoints.gl_pathv[i], &ignored);
        char *path = base_path(home, checkpoint);

        is_known &= checkpoint != NULL;
        json_include_text(needed, path);
        free(path);
        json_object_put(checkpoint);
    }
    find(home, BASES "/*", &bases);
    for (size_t i = 0; is_known && i < bases.gl_pathc; i++)
        if (!json_has_text(needed, bases.gl_pathv[i]) && is_idle(bases.gl_pathv[i]))
            remove_tree(bases.gl_pathv[i], &ignored);
    globfree(&bases);
    globfree(&checkpoints);
    json_object_put(needed);
}
