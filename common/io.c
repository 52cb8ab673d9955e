#include "common/io.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));

        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool read_all(int fd, size_t limit, struct buffer *contents)
{
    char block[65536];

    for (size_t total = 0;;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, block, sizeof block));

        if (count <= 0)
            return count == 0;
        total += (size_t)count;
        if (total > limit) {
            errno = EFBIG;
            return false;
        }
        buffer_add(contents, block, (size_t)count);
    }
}

bool read_file(int folder, const char *name, size_t limit, struct buffer *contents, struct error *error)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = (fd >= 0 && read_all(fd, limit, contents)) || error_system(error, "cannot read %s", name);

    close_fd(&fd);
    return ok;
}

bool read_text_file(const char *path, size_t limit, struct buffer *text, struct error *error)
{
    return read_file(AT_FDCWD, path, limit, text, error) &&
           (strlen(buffer_text(text)) == text->length ||
            error_set(error, "%s is not plain text; save it as UTF-8", path));
}

/* It allocates nothing, so running out of memory cannot part two files that a caller writes as a pair. */
bool write_file(int folder, const char *name, const void *bytes, size_t length, struct error *error)
{
    char partial[PATH_MAX + 1];

    snprintf(partial, sizeof partial, "%s.%d.part", name, getpid());

    int fd = openat(folder, partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0644);
    bool written = fd >= 0 && write_all(fd, bytes, length);
    /* A network file system may report a failed write only here. */
    bool ok = fd >= 0 && close(fd) == 0 && written && renameat(folder, partial, folder, name) == 0;

    if (!ok) {
        error_system(error, "cannot write %s", name);
        unlinkat(folder, partial, 0);
    }
    return ok;
}

char *path_beside(const char *file, const char *name)
{
    return xasprintf("%.*s%s", *name == '/' ? 0 : (int)(basename(file) - file), file, name);
}

bool write_setting(const char *path, const char *value)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = fd >= 0 && write_all(fd, value, strlen(value));

    close_fd(&fd);
    return ok;
}

int memory_file(const void *bytes, size_t length, struct error *error)
{
    int fd = memfd_create("copy", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd < 0 || !write_all(fd, bytes, length) || lseek(fd, 0, SEEK_SET) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_WRITE) < 0) {
        error_system(error, "cannot make a file in memory");
        close_fd(&fd);
    }
    return fd;
}

int temporary_file(const char *folder, struct error *error)
{
    if (!make_folders(folder, error))
        return -1;

    char *path = xasprintf("%s/.temporary-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);

    if (fd < 0)
        error_system(error, "cannot write in %s", folder);
    else
        unlink(path);
    free(path);
    return fd;
}

bool map_file(int fd, struct cursor *contents, struct error *error)
{
    struct stat status;

    *contents = (struct cursor){(const uint8_t *)"", 0};
    if (fstat(fd, &status) < 0)
        return error_system(error, "cannot examine a file");
    if (status.st_size == 0)
        return true;

    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

    if (data == MAP_FAILED && errno == ENOMEM)
        memory_exhausted();
    if (data == MAP_FAILED)
        return error_system(error, "cannot map a file");
    *contents = (struct cursor){data, (size_t)status.st_size};
    return true;
}

void unmap_file(struct cursor contents)
{
    if (contents.left)
        munmap((void *)contents.data, contents.left);
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

/* With no `error`, nothing fails. */
static bool walk_files(const char *path, struct strings *files, struct error *error)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name);
    bool ok = true;

    if (!walk)
        return !error || error_system(error, "cannot read %s", path);
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        bool unreadable =
            entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR;

        if (entry->fts_info == FTS_F || (unreadable && !error))
            strings_add(files, "%s", entry->fts_path);
        else if (unreadable)
            ok = error_set(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(walk);
    return ok;
}

bool list_files(const char *path, struct strings *files, struct error *error)
{
    return walk_files(path, files, error);
}

void list_every_file(const char *path, struct strings *files)
{
    walk_files(path, files, NULL);
}

bool make_folders(const char *path, struct error *error)
{
    char *copy = xasprintf("%s/", path);
    bool ok = true;

    for (char *slash = strchr(copy + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(copy, 0700) < 0 && errno != EEXIST)
            ok = error_system(error, "cannot make the folder %s", copy);
        *slash = '/';
    }
    free(copy);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

/* FTW_MOUNT would skip every file on overlayfs, where files and folders have different device numbers. */
bool remove_tree(const char *path, struct error *error)
{
    if (nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return error_system(error, "cannot remove %s", path);
    return true;
}

void close_fd(int *fd)
{
    int cause = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}
