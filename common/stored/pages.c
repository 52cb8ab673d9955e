#include "common/stored/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "common/io.h"
#include "common/spool.h"

#define BLOCK_BYTES (32 * PAGE_BYTES)

struct run {
    uint64_t offset, length;
};

static bool write_in_place(void *fd, uint64_t offset, struct cursor bytes)
{
    return lseek(*(int *)fd, (off_t)offset, SEEK_SET) >= 0 && write_all(*(int *)fd, bytes.data, bytes.left);
}

static bool write_packed(void *fd, uint64_t offset, struct cursor bytes)
{
    return write_all(*(int *)fd, &(struct run){offset, bytes.left}, sizeof(struct run)) &&
           write_all(*(int *)fd, bytes.data, bytes.left);
}

struct page_sink pages_to_file(int *fd)
{
    return (struct page_sink){write_in_place, fd};
}

struct page_sink pages_to_packed(int *fd)
{
    return (struct page_sink){write_packed, fd};
}

bool pages_end_packed(int fd)
{
    return write_packed(&fd, 0, cursor_of_text(""));
}

static bool give_block(uint64_t offset, const uint8_t *block, size_t length, struct page_sink sink)
{
    for (struct cursor rest = {block, length}, run; (run = take_filled_pages(&rest)).left;)
        if (!sink.take(sink.context, offset + (uint64_t)(run.data - block), run))
            return false;
    return true;
}

bool pages_read(int fd, struct page_sink sink)
{
    uint8_t block[BLOCK_BYTES];

    for (off_t at = 0, found; (found = lseek(fd, at, SEEK_DATA)) >= 0;) {
        at = found - found % (off_t)PAGE_BYTES;

        ssize_t count = pread(fd, block, sizeof block, at);

        if (count <= 0 || !give_block((uint64_t)at, block, (size_t)count, sink))
            return count == 0;
        at += count;
    }
    return errno == ENXIO;
}

bool pages_unpack(struct cursor *packed, uint64_t size, struct page_sink sink)
{
    struct run run;

    for (uint64_t end = 0; cursor_copy(packed, &run, sizeof run); end = run.offset + run.length) {
        if (!run.length)
            return true;
        if (run.offset < end || run.length > size || run.offset > size - run.length ||
            run.length > packed->left)
            break;
        if (!sink.take(sink.context, run.offset,
                       (struct cursor){cursor_take(packed, run.length), run.length}))
            return false;
    }
    errno = EBADMSG;
    return false;
}

bool pages_copy(int from, int folder, const char *name, struct error *error)
{
    int to = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    bool ok =
        (to >= 0 && pages_read(from, pages_to_file(&to)) && ftruncate(to, lseek(from, 0, SEEK_END)) == 0) ||
        error_system(error, "cannot write %s", name);

    close_fd(&to);
    return ok;
}
