#include "detonator/intake/archives/layout.h"

#include <string.h>

#define ISO_SECTOR 2048UL
#define ISO_FIRST_DESCRIPTOR (16 * ISO_SECTOR)

static struct cursor end_at(struct container *container, struct cursor file, uint64_t end)
{
    container_add_leftover(container, file, end, file.left);
    return cursor_first(file, end);
}

static void note_locked_rar(struct container *container)
{
    container_fail(container, READ_LOCKED, "it is an encrypted RAR archive, which cannot be opened here");
}

/* A service block of this name holds a stream, which Windows would unpack as a hidden part of a file. */
static void check_for_stream(struct container *container, struct cursor header)
{
    if (memmem(header.data, header.left, "STM", 3))
        container_fail(container, READ_PARTLY, "its NTFS streams were not read");
}

struct cursor layout_of_rar4(struct container *container, struct cursor file)
{
    enum {
        MAIN = 0x73,
        MEMBER = 0x74,
        SERVICE = 0x7a,
        END = 0x7b
    };

    for (uint64_t at = 7, type = 0; at < file.left;) {
        struct cursor block = cursor_from(file, at);
        uint64_t flags = cursor_little(block, 3, 2), size = cursor_little(block, 5, 2);

        if (type == END || size < 7)
            return end_at(container, file, at);
        type = cursor_little(block, 2, 1);
        if (type == MAIN && flags & 1)
            container_note_split(container);
        if ((type == MAIN && flags & 0x80) || (type == MEMBER && flags & 4))
            note_locked_rar(container);
        if (type == MAIN && flags & 0x80)
            break;
        if (type == SERVICE)
            check_for_stream(container, cursor_first(block, size));
        at += size + (flags & 0x8000 ? cursor_little(block, 7, 4) : 0);
    }
    return file;
}

/* Seven bits to the byte. Those past the 42nd are dropped, so that sums cannot overflow. */
static uint64_t take_number(struct cursor *bytes)
{
    uint64_t number = 0;
    const uint8_t *byte;

    for (unsigned shift = 0; (byte = cursor_take(bytes, 1)); shift += shift < 42 ? 7 : 0) {
        number |= shift < 42 ? (uint64_t)(*byte & 0x7f) << shift : 0;
        if (*byte < 0x80)
            break;
    }
    return number;
}

static bool has_encryption_record(struct cursor records)
{
    while (records.left) {
        uint64_t size = take_number(&records);

        if (cursor_little(records, 0, 1) == 1)
            return true;
        records = cursor_from(records, size);
    }
    return false;
}

struct cursor layout_of_rar5(struct container *container, struct cursor file)
{
    enum {
        MAIN = 1,
        MEMBER,
        SERVICE,
        ENCRYPTION,
        END
    };
    struct cursor rest = cursor_from(file, 8);

    for (uint64_t type = 0; type != END && cursor_take(&rest, 4);) {
        uint64_t size = take_number(&rest);
        struct cursor header = cursor_first(rest, size);

        type = take_number(&header);

        uint64_t flags = take_number(&header), extra = flags & 1 ? take_number(&header) : 0;

        rest = cursor_from(rest, size + (flags & 2 ? take_number(&header) : 0));
        if (type == MAIN && take_number(&header) & 1)
            container_note_split(container);
        if (type == ENCRYPTION ||
            (type == MEMBER && has_encryption_record(cursor_from(header, header.left - extra))))
            note_locked_rar(container);
        if (type == ENCRYPTION)
            return file;
        if (type == SERVICE)
            check_for_stream(container, header);
    }
    return end_at(container, file, file.left - rest.left);
}

/* Its list of members comes last. */
struct cursor layout_of_7z(struct container *container, struct cursor file)
{
    uint64_t end = 32 + cursor_little(file, 12, 6) + cursor_little(file, 20, 6);

    if (end > file.left)
        container_fail(container, READ_SPLIT, "it is the first part of a split archive, or is cut off");
    return end_at(container, file, end);
}

struct cursor layout_of_cab(struct container *container, struct cursor file)
{
    uint64_t flags = cursor_little(file, 30, 2);

    if (flags & 3)
        container_note_split(container);
    return end_at(container, file, cursor_little(file, 8, 4));
}

/* Windows shows an image's UDF files if it has any, and they need not be those of its ISO 9660 tree. */
struct cursor layout_of_iso(struct container *container, struct cursor file)
{
    for (size_t i = 0; i < 16; i++)
        if (cursor_starts_with(cursor_from(file, ISO_FIRST_DESCRIPTOR + i * ISO_SECTOR + 1), "NSR0"))
            container_fail(container, READ_PARTLY, "its UDF file system was not read");
    container_add_leftover(container, file, 0, ISO_FIRST_DESCRIPTOR);
    end_at(container, file, cursor_little(file, ISO_FIRST_DESCRIPTOR + 80, 4) * ISO_SECTOR);
    return file;
}
