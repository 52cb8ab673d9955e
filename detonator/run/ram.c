#include "detonator/run/ram.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/stored/pages.h"

/* The kernel's admin-guide/mm/pagemap. */
#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_SWAPPED (UINT64_C(1) << 62)
#define PAGE_OF_FILE (UINT64_C(1) << 61)

#define STRETCH_PAGES 8192
#define RUN_PAGES 256

struct mapping {
    pid_t process;
    uint64_t start;
};

static int open_about(pid_t process, const char *name)
{
    char *path = xasprintf("/proc/%d/%s", process, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    free(path);
    return fd;
}

size_t ram_count_touched(pid_t process)
{
    char text[128] = "", *rest;
    int fd = open_about(process, "statm");

    (void)!read(fd, text, sizeof text - 1);
    close_fd(&fd);
    strtoul(text, &rest, 10);

    size_t resident = strtoul(rest, &rest, 10);

    return (resident - MIN(resident, strtoul(rest, NULL, 10))) * PAGE_BYTES;
}

/* It is the one private mapping of that size which has a file behind it. */
static bool find(struct ram ram, struct mapping *mapping, struct error *error)
{
    int fd = open_about(ram.process, "maps");
    struct buffer text = {0};
    struct strings lines = {0};

    *mapping = (struct mapping){ram.process, 0};
    read_all(fd, 16 * MIB, &text);
    strings_split(&lines, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *rest;
        uint64_t start = strtoull(lines.items[i], &rest, 16), end = strtoull(rest + 1, &rest, 16);

        if (end - start == ram.bytes && strncmp(rest, " rw-p", strlen(" rw-p")) == 0 && strchr(rest, '/'))
            mapping->start = start;
    }
    strings_free(&lines);
    buffer_free(&text);
    close_fd(&fd);
    return mapping->start || error_set(error, "cannot find the guest's RAM in /proc/%d/maps", ram.process);
}

static bool transfer(typeof(process_vm_readv) *call, const struct mapping *mapping, uint64_t offset,
                     struct cursor bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct iovec theirs = {(void *)(mapping->start + offset), bytes.left};

    return call(mapping->process, &(struct iovec){(void *)bytes.data, bytes.left}, 1, &theirs, 1, 0) ==
           (ssize_t)bytes.left;
}

static bool is_changed(uint64_t entry)
{
    return entry & (PAGE_PRESENT | PAGE_SWAPPED) && !(entry & PAGE_OF_FILE);
}

static bool save_stretch(const struct mapping *mapping, size_t first, const uint64_t *entries, size_t count,
                         uint8_t *block, struct page_sink sink)
{
    for (size_t start = 0, end; start < count; start = MAX(end, start + 1)) {
        for (end = start; end < count && end - start < RUN_PAGES && is_changed(entries[end]);)
            end++;

        struct cursor bytes = {block, (end - start) * PAGE_BYTES};
        uint64_t offset = (first + start) * PAGE_BYTES;

        if (bytes.left &&
            (!transfer(process_vm_readv, mapping, offset, bytes) || !sink.take(sink.context, offset, bytes)))
            return false;
    }
    return true;
}

bool ram_save(struct ram ram, int file, struct error *error)
{
    struct mapping mapping;

    if (!find(ram, &mapping, error))
        return false;

    uint64_t entries[STRETCH_PAGES];
    uint8_t *block = xcalloc(RUN_PAGES, PAGE_BYTES);
    int map = open_about(ram.process, "pagemap");
    size_t pages = ram.bytes / PAGE_BYTES;
    bool ok = map >= 0;

    for (size_t first = 0; ok && first < pages; first += STRETCH_PAGES) {
        size_t count = MIN(STRETCH_PAGES, pages - first), length = count * sizeof *entries;

        ok = pread(map, entries, length, (off_t)((mapping.start / PAGE_BYTES + first) * sizeof *entries)) ==
                 (ssize_t)length &&
             save_stretch(&mapping, first, entries, count, block, pages_to_packed(&file));
    }
    ok = (ok && pages_end_packed(file)) || error_system(error, "cannot save the guest's RAM");
    close_fd(&map);
    free(block);
    return ok;
}

static bool put_pages(void *mapping, uint64_t offset, struct cursor bytes)
{
    return transfer(process_vm_writev, mapping, offset, bytes);
}

bool ram_load(struct ram ram, struct cursor packed, struct error *error)
{
    struct mapping mapping;

    return find(ram, &mapping, error) &&
           (pages_unpack(&packed, ram.bytes, (struct page_sink){put_pages, &mapping}) ||
            error_system(error, "cannot load the checkpoint's RAM"));
}
