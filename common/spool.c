#include "common/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/io.h"

#define PAGE_BYTES 4096UL
#define BLOCK_BYTES 65536

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

bool is_all_zeros(const void *bytes, size_t length)
{
    const uint8_t *first = bytes;

    return !length || (!*first && memcmp(first, first + 1, length - 1) == 0);
}

static bool starts_with_zeros(struct cursor bytes)
{
    return is_all_zeros(bytes.data, smaller(PAGE_BYTES, bytes.left));
}

struct cursor take_filled_pages(struct cursor *rest)
{
    while (rest->left && starts_with_zeros(*rest))
        cursor_take(rest, smaller(PAGE_BYTES, rest->left));

    struct cursor run = *rest;

    while (rest->left && !starts_with_zeros(*rest))
        cursor_take(rest, smaller(PAGE_BYTES, rest->left));
    run.left -= rest->left;
    return run;
}

static bool write_sparsely(int fd, size_t offset, const uint8_t *bytes, size_t length)
{
    for (struct cursor rest = {bytes, length}, run; (run = take_filled_pages(&rest)).left;)
        if (lseek(fd, (off_t)offset + (run.data - bytes), SEEK_SET) < 0 || !write_all(fd, run.data, run.left))
            return false;
    return true;
}

void spool_add(struct spool *spool, const void *bytes, size_t length)
{
    if (!spool->failure && !write_sparsely(spool->fd, spool->start + spool->length, bytes, length))
        spool->failure = errno;
    spool->length += length;
}

bool spool_add_all(struct spool *spool, int fd, size_t limit)
{
    char block[BLOCK_BYTES];
    ssize_t count;

    while ((count = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0) {
        if (spool->length + (size_t)count > limit) {
            errno = EFBIG;
            return false;
        }
        spool_add(spool, block, (size_t)count);
    }
    return count == 0;
}

/* Each starts on a page, so that it can be mapped. */
struct extent spool_take(struct spool *spool)
{
    struct extent extent = {spool->fd, spool->start, spool->length};

    spool_rewind(spool, spool->start + (spool->length + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
    return spool->failure ? (struct extent){0} : extent;
}

struct cursor spool_map(struct spool *spool)
{
    struct extent extent = spool_take(spool);
    const void *data = extent.length
                           ? mmap(NULL, extent.length, PROT_READ, MAP_SHARED, extent.fd, (off_t)extent.offset)
                           : "";

    if (data == MAP_FAILED)
        memory_exhausted();
    return (struct cursor){data, extent.length};
}

void spool_rewind(struct spool *spool, size_t start)
{
    if (!spool->failure && ftruncate(spool->fd, (off_t)start) < 0)
        spool->failure = errno;
    spool->start = start;
    spool->length = 0;
}

bool spool_check(const struct spool *spool, struct error *error)
{
    errno = spool->failure;
    return !spool->failure || error_system(error, "cannot write a temporary file in the state folder");
}

ptrdiff_t extent_read(struct extent extent, size_t at, void *bytes, size_t size)
{
    if (at >= extent.length)
        return 0;

    ssize_t count = TEMP_FAILURE_RETRY(
        pread(extent.fd, bytes, smaller(size, extent.length - at), (off_t)(extent.offset + at)));

    if (count == 0)
        errno = ENODATA;
    return count ? count : -1;
}

bool extent_copy(struct extent extent, int to)
{
    uint8_t block[BLOCK_BYTES];
    ptrdiff_t count;

    for (size_t at = 0; (count = extent_read(extent, at, block, sizeof block)) > 0; at += (size_t)count)
        if (!write_sparsely(to, at, block, (size_t)count))
            return false;
    return count == 0 && ftruncate(to, (off_t)extent.length) == 0 && lseek(to, 0, SEEK_SET) == 0;
}

bool extent_store(struct extent extent, int folder, const char *name, struct error *error)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0644);
    bool written = fd >= 0 && extent_copy(extent, fd);

    if (fd >= 0 && close(fd) == 0 && written)
        return true;
    error_system(error, "cannot write %s", name);
    unlinkat(folder, name, 0);
    return false;
}
