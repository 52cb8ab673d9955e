/* A zip is read from its end, where a directory lists its members. Anything may lie around them. */
#include <string.h>

#include "detonator/intake/archives/layout.h"

#define END_BYTES 22
#define ZIP64_END_BYTES (56 + 20) /* the record and its locator */
#define ENTRY_BYTES 46
#define LOCAL_HEADER_BYTES 30
#define MAX_DESCRIPTOR_BYTES 24
#define IN_ZIP64 0xffffffff

struct directory {
    uint64_t base;       /* where the archive's offsets count from */
    uint64_t start, end; /* of its entries */
    uint64_t comment;    /* where that starts */
};

struct stretch {
    uint64_t start, end;
    bool has_descriptor; /* after it, of a size that no header gives */
};

static bool has_signature(struct cursor file, uint64_t at, const char *signature)
{
    return cursor_starts_with(cursor_from(file, at), signature);
}

static bool read_end(struct container *container, struct cursor file, uint64_t at,
                     struct directory *directory)
{
    bool is_zip64 = has_signature(file, at - ZIP64_END_BYTES, "PK\6\6");
    uint64_t end = is_zip64 ? at - ZIP64_END_BYTES : at;
    uint64_t size = is_zip64 ? cursor_little(file, end + 40, 8) : cursor_little(file, at + 12, 4);
    uint64_t offset = is_zip64 ? cursor_little(file, end + 48, 8) : cursor_little(file, at + 16, 4);

    if (size > end || (size && !has_signature(file, end - size, "PK\1\2")))
        return false;
    if (is_zip64 ? cursor_little(file, end + 16, 4) : cursor_little(file, at + 4, 2))
        container_note_split(container);
    *directory = (struct directory){end - size - offset, end - size, end, at + END_BYTES};
    return offset <= end - size;
}

static bool find_directory(struct container *container, struct cursor file, struct directory *directory)
{
    for (size_t after = file.left; after >= END_BYTES; after--)
        if (has_signature(file, after - END_BYTES, "PK\5\6") &&
            read_end(container, file, after - END_BYTES, directory))
            return true;
    return false;
}

/* A number that is too large for its place is in an extra field, in this order. */
static void widen(struct cursor extra, uint64_t numbers[3])
{
    while (extra.left && cursor_little(extra, 0, 2) != 1)
        extra = cursor_from(extra, 4 + cursor_little(extra, 2, 2));
    for (size_t i = 0, at = 4; i < 3; i++)
        if (numbers[i] == IN_ZIP64) {
            numbers[i] = cursor_little(extra, at, 6);
            at += 8;
        }
}

static struct stretch take_entry(struct cursor *entries, struct cursor file, uint64_t base)
{
    enum {
        SIZE,
        PACKED_SIZE,
        OFFSET
    };
    struct cursor entry = *entries;
    uint64_t numbers[] = {cursor_little(entry, 24, 4), cursor_little(entry, 20, 4),
                          cursor_little(entry, 42, 4)};
    uint64_t name = cursor_little(entry, 28, 2), extra = cursor_little(entry, 30, 2);

    widen(cursor_first(cursor_from(entry, ENTRY_BYTES + name), extra), numbers);
    *entries = cursor_from(entry, ENTRY_BYTES + name + extra + cursor_little(entry, 32, 2));

    uint64_t start = base + numbers[OFFSET];

    return (struct stretch){start,
                            start + LOCAL_HEADER_BYTES + cursor_little(file, start + 26, 2) +
                                cursor_little(file, start + 28, 2) + numbers[PACKED_SIZE],
                            cursor_little(entry, 8, 2) & 8};
}

static int compare_starts(const void *left, const void *right)
{
    const struct stretch *one = left, *other = right;

    return (one->start > other->start) - (one->start < other->start);
}

static void add_gaps(struct container *container, struct cursor file, const struct directory *directory)
{
    struct cursor entries = cursor_from(cursor_first(file, directory->end), directory->start);
    struct stretch *stretches = array_grow(NULL, 0, sizeof *stretches), last = {0};
    size_t count = 1;

    stretches[0] = (struct stretch){directory->start, directory->end, false};
    for (; cursor_starts_with(entries, "PK\1\2"); count++) {
        stretches = array_grow(stretches, count, sizeof *stretches);
        stretches[count] = take_entry(&entries, file, directory->base);
    }
    container_add_leftover(container, file, directory->end - entries.left, directory->end);
    qsort(stretches, count, sizeof *stretches, compare_starts);
    for (size_t i = 0; i < count; i++) {
        if (stretches[i].start > last.end + (last.has_descriptor ? MAX_DESCRIPTOR_BYTES : 0))
            container_add_leftover(container, file, last.end, stretches[i].start);
        last = stretches[i].end > last.end ? stretches[i] : last;
    }
    free(stretches);
}

struct cursor layout_of_zip(struct container *container, struct cursor file)
{
    struct directory directory;

    if (!find_directory(container, file, &directory)) {
        if (cursor_starts_with(file, "PK\7\10"))
            container_note_split(container);
        container_fail(container, READ_DAMAGED, "it is damaged (its list of members is missing)");
        return file;
    }
    if (container->reading == READ_SPLIT)
        return file;

    uint64_t end = directory.comment + cursor_little(file, directory.comment - 2, 2);

    add_gaps(container, file, &directory);
    container_add_leftover(container, file, directory.comment, end);
    container_add_leftover(container, file, end, file.left);
    return cursor_from(cursor_first(file, end), directory.base);
}
