#include "common/jail/root.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"

/* Any folder would do as the new root's mount point; this one always exists and is never shown. */
#define STAGE "/proc"

/* With this variable, the loader prints each library's path and runs nothing. */
static bool list_libraries(const char *tool, struct buffer *listing, struct error *error)
{
    int ends[2] = {-1, -1}, status = -1;
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child == 0) {
        if (dup2(ends[1], STDOUT_FILENO) >= 0)
            execle(tool, tool, NULL, (char *[]){"LD_TRACE_LOADED_OBJECTS=1", NULL});
        _exit(EXIT_FAILURE);
    }
    close_fd(&ends[1]);

    bool ok = child > 0 && read_all(ends[0], MIB, listing) && waitpid(child, &status, 0) == child;

    close_fd(&ends[0]);
    return (ok && status == 0) || error_set(error, "cannot learn which libraries %s needs", tool);
}

static bool make_mount_point(char *target, bool folder)
{
    for (char *slash = strchr(target + strlen(STAGE "/"), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(target, 0755);
        *slash = '/';
    }
    return (folder ? mkdir(target, 0755) : mknod(target, S_IFREG | 0644, 0)) == 0;
}

static bool show_path(const char *path, struct error *error)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return errno == ENOENT || error_system(error, "cannot examine %s", path);

    char *target = xasprintf(STAGE "%s", path);
    bool ok = access(target, F_OK) == 0 ||
              (make_mount_point(target, S_ISDIR(status.st_mode)) &&
               mount(path, target, NULL, MS_BIND | MS_REC, NULL) == 0) ||
              error_system(error, "cannot show %s in the jail", path);

    free(target);
    return ok;
}

/* A tool that is not installed is left out, and fails when it is needed. */
static bool show_tool(const struct role_description *role, struct error *error)
{
    const char *tool = role_tool(role);
    struct buffer text = {0};
    struct strings words = {0};

    buffer_printf(&text, "%s %s /etc/ld.so.cache ", tool, role->visible_paths);

    bool ok = access(tool, X_OK) < 0 || list_libraries(tool, &text, error);

    strings_split(&words, buffer_text(&text), " \t\n");
    for (size_t i = 0; ok && i < words.count; i++)
        ok = *words.items[i] != '/' || show_path(words.items[i], error);
    strings_free(&words);
    buffer_free(&text);
    return ok;
}

static bool copy_in(struct root_file file, struct error *error)
{
    char *path = xasprintf(STAGE "%s", file.path);
    struct cursor contents;

    make_mount_point(path, false);

    bool ok = map_file(file.fd, &contents, error) &&
              write_file(AT_FDCWD, path, contents.data, contents.left, error);

    unmap_file(contents);
    close(file.fd);
    free(path);
    return ok;
}

bool root_enter(const struct role_description *role, const struct root_file *files, struct error *error)
{
    struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};

    umask(022);
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
        mount("jail", STAGE, "tmpfs", MS_NOEXEC, "mode=755") < 0 ||
        (role->has_scratch && mkdir(STAGE ROLE_SCRATCH, 0755) < 0))
        return error_system(error, "cannot make the jail's root");
    if (role->tool && !show_tool(role, error))
        return false;
    for (; files && files->path; files++)
        if (files->fd < 0 ? !show_path(files->path, error) : !copy_in(*files, error))
            return false;
    if (mount_setattr(AT_FDCWD, STAGE, AT_RECURSIVE, &read_only, sizeof read_only) < 0)
        return error_system(error, "cannot make the jail's root read-only");
    if (role->has_scratch && mount("scratch", STAGE ROLE_SCRATCH, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC,
                                   "size=1040m,nr_inodes=16,mode=777") < 0)
        return error_system(error, "cannot make the jail's scratch folder");
    return (chdir(STAGE) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0 &&
            chdir("/") == 0) ||
           error_system(error, "cannot enter the jail's root");
}
